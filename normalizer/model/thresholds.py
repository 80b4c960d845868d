"""Sizes at which work is divided, or takes another path. No result depends on them.

Read each as `thresholds.NAME` when it is needed: the tests shrink them all, so that small files
take the large files' paths.
"""

BATCH_BYTES = 2**22
UNCUT_BYTES = 2**23  # a larger file is cut into pieces, each of which is a batch
SAMPLED_BYTES = 2**17  # of its beginning, whose reading every piece must agree with
BATCHES_THAT_PAY = 4  # for starting processes
PARTS_THAT_PAY = 16  # for starting threads
SPOOL_MEMORY_BYTES = 2**25  # of an unpacked archive or a stream, before it goes to a nameless file
RECORDS_IN_MEMORY = 2**14  # of a list of changes, before the rest go to such a file

# Temporary arrays of these sizes stay in the processor's cache. A block is a multiple of 8 bytes.
BLOCK_BYTES = 2**18
LEXED_BYTES_AT_ONCE = 2**20
SCANNED_BYTES_AT_ONCE = 2**19
RANGES_AT_ONCE = 2**16
EDITS_AT_ONCE = 2**15
ROWS_AT_ONCE = 2**14  # of a column file
RESAMPLED_CELLS_AT_ONCE = 2**22

LARGE_XML_BYTES = 2**20  # from which a file is validated while it is parsed
PARSED_BYTES_AT_ONCE = 2**23
WIDE_ELEMENT_CHILDREN = 2_000  # from which an element's children are validated in groups
CHILDREN_IN_GROUP = 200
