<?xml version="1.0" encoding="UTF-8"?>
<patent id="antenna">
<p id="p0001" num="0001">Meander antennas are disclosed in <patcit>WO 96/40411</patcit> and <patcit>US 5,872,109</patcit>; both need a large ground plane.</p>
<p id="p0002" num="0002">Their bandwidth is bounded, as <nplcit>Teixeira, Antennas Propag. Lett. 9, 63-66 (1998)</nplcit> has shown.</p>
<p id="p0003" num="0003">A slotted ground plane (<nplcit>see Kowalczyk and Reyes, Microw. Des. 12, 301 (2000)</nplcit>) lowers the resonance.</p>
<p id="p0004" num="0004">The feed of <patcit>EP 1 094 552 A2</patcit> may be used, or that of <patcit>KR 2001-0037719.</patcit></p>
<p id="p0005" num="0005">Losses were simulated after <nplcit>Abara et al., Numer. Electromagn. 3, 15-29 (1997).</nplcit> No other model was tried.</p>
<p id="p0006" num="0006">Matching networks are treated in <nplcit>Whitlock, Radio Circuits</nplcit>, Harbour Books, 1989, and in <patcit>US 4,571,330</patcit>.</p>
<p id="p0007" num="0007">The housing is moulded as in the <patcit>Swedish patent SE 512 048</patcit>; see also <nplcit>Ekberg, Polym. Process. 18, 244 (2003</nplcit>).</p>
</patent>
