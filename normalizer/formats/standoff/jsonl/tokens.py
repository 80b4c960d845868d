from normalizer.formats.format import Format


class Tokens(Format):
    name = "tokens"


FORMAT = Tokens()
