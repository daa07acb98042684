package io.headrace.kit.lookup;

import io.headrace.engine.flow.Outage;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.json.TypedJson;
import org.jspecify.annotations.Nullable;

/** Rows by key. For one thread. */
public interface LookupTable extends AutoCloseable {
    /**
     * The row for a record's key, valid until the next call, or null if there is none.
     *
     * @throws Outage if the table cannot be read now
     */
    @Nullable
    TypedJson find(FlowRecord record);

    @Override
    default void close() {}
}
