from normalizer.formats.format import Format


class Bioc(Format):
    name = "bioc"


FORMAT = Bioc()
