package io.headrace.broker.fetch;

import io.headrace.broker.records.BatchWriter;
import io.headrace.core.memory.BufferPool;
import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

/** What a consumer asks of one partition, and what it gets. */
public final class PartitionRead {
    public final int partition;
    public final BatchWriter batches;
    final long offset;
    final int maxBytes;
    private @Nullable ApiException error;

    public PartitionRead(int partition, long offset, int maxBytes, BufferPool pool) {
        this.partition = partition;
        this.offset = offset;
        this.maxBytes = maxBytes;
        this.batches = new BatchWriter(pool);
    }

    public @Nullable ApiException error() {
        return error;
    }

    /** Answers with an error in place of any records. */
    public void refuse(ApiException reason) {
        error = reason;
        batches.close();
    }
}
