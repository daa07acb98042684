package io.headrace.ingest;

import io.headrace.core.block.BodyParser;
import io.headrace.core.sequencer.Publisher;
import io.headrace.kit.record.HeaderMapWriter;

/** The tools that all connections on one event loop share. Only that loop may use them. */
public record LoopTools(Publisher publisher, BodyParser reader, HeaderMapWriter headers) {}
