<?xml version="1.0" encoding="UTF-8"?>
<patent id="catalyst">
<p id="p0001" num="0001">Supported nickel catalysts are described in <patcit>US 3,988,417</patcit>, <patcit>US 4,205,663</patcit> and <patcit>FR 2 644 190.</patcit></p>
<p id="p0002" num="0002">Their sintering is reviewed by <nplcit>Haldane, Catal. Pract. 21, 1-36 (1987)</nplcit>. Steam speeds it up.</p>
<p id="p0003" num="0003">Doping with lanthanum (<nplcit>Sato &amp; Brandt, Appl. Surf. Chem. 33, 502, 1991</nplcit>) delays the loss of surface.</p>
<p id="p0004" num="0004">The washcoat of <patcit>EP 0 842 019 B1</patcit> cracks above 900 °C, as shown in Table 2 below.</p>
<p id="p0005" num="0005">Pore volumes were measured as in <nplcit>Ibarra, Methods in Adsorption (Second Edition, 1996)</nplcit>, chapter 4.</p>
<p id="p0006" num="0006">A sol-gel route is given in "<nplcit>Alumina from alkoxides", Nowak et al., Sol-Gel Rep. 5, 130 (1994)</nplcit>, and in <patcit>WO 02/18077</patcit>.</p>
<p id="p0007" num="0007">The reactor is that of US 6,120,548 (see its Figure 3), run as by <nplcit>Fontaine, Chem. React. Eng. 47, 908 (2002)</nplcit>.</p>
</patent>
