from normalizer.formats.format import Format


class WebAnno(Format):
    name = "webanno"


FORMAT = WebAnno()
