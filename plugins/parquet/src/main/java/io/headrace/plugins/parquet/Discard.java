package io.headrace.plugins.parquet;

import io.headrace.kit.format.RecordBounds;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;

/** Takes a row and keeps nothing, since a real writer cannot take back half of a row that turns out not to fit. A row whose values outgrow their share of the heap is refused. */
final class Discard extends RecordConsumer {
    private long bytes;

    void count(int more) {
        bytes += more;
        if (bytes > 2L * RecordBounds.WRITTEN_BYTES) {
            throw RecordBounds.tooLargeToWrite();
        }
    }

    @Override
    public void startMessage() {}

    @Override
    public void endMessage() {}

    @Override
    public void startField(String field, int index) {}

    @Override
    public void endField(String field, int index) {}

    @Override
    public void startGroup() {}

    @Override
    public void endGroup() {}

    @Override
    public void addInteger(int value) {
        count(Integer.BYTES);
    }

    @Override
    public void addLong(long value) {
        count(Long.BYTES);
    }

    @Override
    public void addBoolean(boolean value) {}

    @Override
    public void addBinary(Binary value) {
        count(Integer.BYTES + value.length());
    }

    @Override
    public void addFloat(float value) {
        count(Float.BYTES);
    }

    @Override
    public void addDouble(double value) {
        count(Double.BYTES);
    }
}
