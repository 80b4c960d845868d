<?xml version="1.0" encoding="UTF-8"?>
<patent-document country="EP" doc-number="0000002" kind="B1">
<description lang="EN">
<p>Supported nickel catalysts are described in <ref type="patent">US 3,988,417</ref>, <ref type="patent">US 4,205,663</ref> and <ref type="patent">FR 2 644 190</ref>.</p>
<p>Their sintering is reviewed by <bibl type="journal" xmlns="http://www.tei-c.org/ns/1.0">Haldane, <i>Catal. Pract.</i> 21, 1-36 (1987)</bibl>. Steam speeds it up.</p>
<p>Doping with lanthanum (<bibl type="journal" xmlns="http://www.tei-c.org/ns/1.0">Sato &amp; Brandt, Appl. Surf. Chem. 33, 502, 1991</bibl>) delays the loss of surface.</p>
<p>The washcoat of <ref type="patent">EP 0 842 019 B1</ref> cracks above 900 °C, as shown in <ref type="patent">Table 2</ref> below.</p>
<p>Pore volumes were measured as in <bibl type="journal" xmlns="http://www.tei-c.org/ns/1.0">Ibarra, Methods in Adsorption (Second Edition, 1996)</bibl>, chapter 4.</p>
</description>
</patent-document>
