"""Every feature through every interface, each beside a peer or a floor from the same run.

python -m benchmarks.surface SHARED [--feature mine] [--interface cli] [--markdown FILE]

A row is one run. What its time, CPU time and peak memory cover depends on the interface:

cli, kafka  the whole command, start-up included
python      one call, in a process that has made a small call of the same kind before
http        the requests, one after another, to a server at rest. The CPU time and memory are the server's

The ratio is the row's time over its reference's, so less is better. The growth is the time on ten times the
usual input over that on the usual input: above 10, the work grows faster than its input. The CPU time and
memory of Kafka and Elasticsearch are in no row. A peer that is not installed gives way to the floor.

Mining, tagging, keyphrases and new words run on every size in both languages. What is left out, and why:

- Of the other features, ten times the input in Chinese, where only the cutting into words differs.
- Their commands on ten times the input, on larger libraries and, past the smallest size, in Chinese. A
  command is its Python twin plus start-up, which would hide the growth. The awkward shapes run only in
  Python.
- Chinese for what reads no text, such as an export, or adds no reading to a feature that has it.
- One item for what learns from a corpus, which refuses so little.
- All but the usual command of `train --labels`, which would take a minute and a half.
- Peers on ten times the input, which would take most of the run. Those rows have the floor.
- A search server for what uses the store only to load a model, and in Chinese: the store does the same work.
  Its command-line rows are on one item, for the start-up of its client.
- OpenSearch, which differs from Elasticsearch only in the client.
- Commands that change one record as `concepts approve` does, and the other commands of the word lists.
- `generate` and `triples`, without --neural. With it they run a few steps, which shows speed and no quality.
"""
