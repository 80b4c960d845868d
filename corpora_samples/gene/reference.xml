<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE corpus SYSTEM "quaero-gene-challenge-2009.dtd">
<corpus>
<document pmid="1">
<title>Control of <gene>spoIIE</gene> gene expression during sporulation.</title>
<abstract>The <gene>spoIIE</gene> gene is silent in growing cells. Its product activates <gene>sigma(F)</gene>, which <gene>SpoIIAB</gene> holds in check. Neither <gene>SpoIIAA</gene> nor <gene>SpoIIGA</gene> changes this, and <gene>DivIB</gene> is not needed.</abstract>
</document>
<document pmid="2">
<title>The <gene>GerE</gene> protein binds two coat promoters.</title>
<abstract>Footprints show that <gene>GerE</gene> covers the <gene>cotB</gene> promoter and the <gene>cotC</gene> promoter. <gene>SpoIIID</gene> competes with it, while <gene>SigK</gene> and <gene>CotE</gene> do not.</abstract>
</document>
<document pmid="3">
<title>A second role for <gene>KinA</gene>.</title>
<abstract>Cells that lack the <gene>kinA</gene> gene form few spores. Extra <gene>Spo0A</gene> protein restores them. <gene>KinB</gene>, <gene>Spo0F</gene> and <gene>Spo0B</gene> relay the same signal.</abstract>
</document>
<document pmid="4">
<title>Stability of <gene>comK</gene> mRNA in stationary phase.</title>
<abstract>The <gene>comK</gene> transcript decays slowly, and <gene>MecA</gene> with <gene>ClpC</gene> removes the protein. <gene>ComS</gene> blocks the decay; <gene>ClpP</gene> and <gene>Rok</gene> speed it up.</abstract>
</document>
<document pmid="5">
<title><gene>CodY</gene> senses branched-chain amino acids.</title>
<abstract>Purified <gene>CodY</gene> protein represses the <gene>ilvB</gene> operon, but not the GTP pool. <gene>CcpA</gene> and <gene>TnrA</gene> act at the same site as <gene>ScoC</gene> does.</abstract>
</document>
<document pmid="6">
<title>Mapping the <gene>abrB</gene> promoter.</title>
<abstract>Two start sites give <gene>abrB</gene> mRNA. A fusion to <gene>green fluorescent protein</gene> shows both. <gene>Spo0A</gene> represses one of them, and <gene>Abh</gene> or <gene>SinR</gene> the other.</abstract>
</document>
<document pmid="7">
<title>Heat shock and the <gene>groESL</gene> operon.</title>
<abstract>The repressor <gene>HrcA</gene> needs <gene>GroEL</gene>. Without it, the <gene>dnaK</gene> operon stays on. <gene>CtsR</gene>, <gene>McsB</gene> and <gene>ClpE</gene> answer the same stress.</abstract>
</document>
<document pmid="8">
<title><gene>Fur</gene> and iron uptake.</title>
<abstract>Iron-bound <gene>Fur</gene> protein silences the <gene>dhbA</gene> promoter and the <gene>feuA</gene> gene. <gene>PerR</gene> and <gene>Zur</gene> bind nearby, unlike <gene>MntR</gene>.</abstract>
</document>
<document pmid="9">
<title>The <gene>sigB</gene> operon under salt stress.</title>
<abstract><gene>RsbW</gene> releases <gene>sigma(B)</gene>, and <gene>ctc</gene> mRNA rises tenfold. <gene>RsbU</gene> and <gene>RsbV</gene> are both required, but <gene>RsbP</gene> is not.</abstract>
</document>
<document pmid="10">
<title>Division without <gene>MinD</gene>.</title>
<abstract>The <gene>FtsZ</gene> ring forms near the poles. The <gene>divIVA</gene> locus is not involved. <gene>MinC</gene>, <gene>MinJ</gene> and <gene>EzrA</gene> are spread along the cell.</abstract>
</document>
<document pmid="11">
<title>Secretion of <gene>AprE</gene> depends on <gene>DegU</gene>.</title>
<abstract>Phosphorylated <gene>DegU</gene> protein binds the <gene>aprE</gene> promoter and raises <gene>aprE</gene> mRNA. <gene>DegS</gene> supplies the phosphate, with help from <gene>DegQ</gene> and <gene>SwrA</gene>.</abstract>
</document>
<document pmid="12">
<title>A riboswitch before the <gene>ribD</gene> gene.</title>
<abstract>Flavin ends the <gene>ribD</gene> transcript early. <gene>RibC</gene> and <gene>protein kinase PrkC</gene> have no effect. <gene>RibR</gene> binds the leader, as <gene>Hfq</gene> and <gene>NusA</gene> do.</abstract>
</document>
</corpus>
