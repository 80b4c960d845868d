"""Formats whose annotations stand in the text: XML, tagged text, STM and TRS."""
