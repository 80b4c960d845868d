<?xml version="1.0" encoding="UTF-8"?>
<ep-patent-document id="EP0000001A1" lang="en" country="EP" kind="A1">
<description id="desc" lang="en">
<p id="p0001" num="0001">Solid-electrolyte gas sensors are known from <patcit id="cit0001"><text>US 4,912,305</text></patcit> and from <patcit id="cit0003"><text>EP 0 517 288 A1.</text></patcit> Both use a porous platinum electrode.</p>
<p id="p0002" num="0002">The drift of such electrodes was measured by <nplcit id="cit0005"><text>Verhulst and Okabe, Sens. Mater. Lett. 14, 211-219 (1993)</text></nplcit>, who blamed the binder.</p>
<p id="p0003" num="0003">A sealed reference chamber (<nplcit id="cit0007"><text>Lindqvist et al., Ceram. Trans. 52, 77 (1995)</text></nplcit>) avoids the drift, at the cost of a second firing.</p>
<p id="p0004" num="0004">Thin films were proposed in <patcit id="cit0009"><text>the German application DE 196 04 771</text></patcit>, and tested by <nplcit id="cit0011"><text>Marchetti, Thin Oxide Films, Northgate Press (2001)</text></nplcit>.</p>
<p id="p0005" num="0005">See also <patcit id="cit0013"><text>JP-A-07-140101,</text></patcit> <patcit id="cit0015"><text>JP-A-08-233772</text></patcit> and <patcit id="cit0017"><text>WO 98/31406</text></patcit>.</p>
</description>
<ep-reference-list id="ref-list">
<p id="ref-p0001" num=""><ul><li><patcit id="ref-cit0001"><document-id><country>US</country><doc-number>4912305</doc-number></document-id></patcit></li></ul></p>
</ep-reference-list>
</ep-patent-document>
