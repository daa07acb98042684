package io.headrace.plugins.debezium.embedded;

import io.headrace.engine.format.Item;
import io.headrace.engine.record.Operation;
import java.io.IOException;
import java.util.Map;
import org.apache.kafka.connect.source.SourceRecord;

/** Writes the rows of one table, or the documents of one collection. */
interface RowWriter {
    /** The attributes that all of its records share. */
    Map<String, String> attributes();

    /** Whether the event has the columns that this writer was made for. */
    boolean fits(SourceRecord record);

    /** Writes the value, the old row and an update's keys. {@code old} is the event that has the old row. */
    void write(Operation operation, SourceRecord record, SourceRecord old, Item item) throws IOException;
}
