<?xml version="1.0" encoding="UTF-8"?>
<patent id="sensor">
<p id="p0001" num="0001">Solid-electrolyte gas sensors are known from <patcit>US 4,912,305</patcit> and from <patcit>EP 0 517 288 A1</patcit>. Both use a porous platinum electrode.</p>
<p id="p0002" num="0002">The drift of such electrodes was measured by <nplcit>Verhulst and Okabe, Sens. Mater. Lett. 14, 211-219 (1993)</nplcit>, who blamed the binder.</p>
<p id="p0003" num="0003">A sealed reference chamber (<nplcit>Lindqvist et al., Ceram. Trans. 52, 77 (1995)</nplcit>) avoids the drift, at the cost of a second firing.</p>
<p id="p0004" num="0004">Thin films were proposed in the <patcit>German application DE 196 04 771</patcit>, and tested by <nplcit>Marchetti, Thin Oxide Films, Northgate Press (2001</nplcit>).</p>
<p id="p0005" num="0005">See also <patcit>JP-A-07-140101</patcit>, <patcit>JP-A-08-233772</patcit> and WO 98/31406.</p>
<p id="p0006" num="0006">The heater follows the manufacturer's data sheet H-220, and its control follows <patcit>US 5,338,102.</patcit></p>
<p id="p0007" num="0007">For the glass seal, see <nplcit>Duarte et al.</nplcit>, Glass Technol. Notes 8, 40-44 (1999); the frit is that of <patcit>GB 2 311 904 B</patcit>.</p>
</patent>
