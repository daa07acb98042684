package io.headrace.plugins.parquet;

import io.headrace.kit.json.JsonCursor;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;

/** Sets up Parquet's file writer on a stream. */
final class FileBuilder extends ParquetWriter.Builder<JsonCursor, FileBuilder> {
    /** A row group is held in memory until it is whole, so in a small heap it is less than this. */
    private static final long MOST_ROW_GROUP_BYTES = 64 << 20;

    private final WriteSupport<JsonCursor> support;

    FileBuilder(
            MessageType schema,
            Map<String, String> metadata,
            RowWriter rows,
            CompressionCodecName codec,
            OutputStream out) {
        super(onto(out));
        this.support = new WriteSupport<>() {
            private RecordConsumer consumer = new Discard();

            @Override
            @SuppressWarnings("deprecation") // It is abstract.
            public WriteContext init(Configuration unused) {
                return new WriteContext(schema, metadata);
            }

            @Override
            public WriteContext init(ParquetConfiguration unused) {
                return new WriteContext(schema, metadata);
            }

            @Override
            public void prepareForWrite(RecordConsumer next) {
                consumer = next;
            }

            @Override
            public void write(JsonCursor record) {
                rows.write(record, consumer);
            }
        };
        withConf(new PlainParquetConfiguration())
                .withCodecFactory(new Codecs())
                .withCompressionCodec(codec)
                .withMinRowCountForPageSizeCheck(1)
                .withMaxRowCountForPageSizeCheck(500)
                .withRowGroupSize(
                        Math.min(MOST_ROW_GROUP_BYTES, Runtime.getRuntime().maxMemory() / 16));
    }

    @Override
    protected FileBuilder self() {
        return this;
    }

    @Override
    @SuppressWarnings("deprecation") // It is abstract.
    protected WriteSupport<JsonCursor> getWriteSupport(Configuration unused) {
        return support;
    }

    @Override
    protected WriteSupport<JsonCursor> getWriteSupport(ParquetConfiguration unused) {
        return support;
    }

    private static OutputFile onto(OutputStream out) {
        PositionOutputStream counted = new PositionOutputStream() {
            private long position;

            @Override
            public long getPos() {
                return position;
            }

            @Override
            public void write(int b) throws IOException {
                out.write(b);
                position++;
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                out.write(bytes, offset, length);
                position += length;
            }
        };
        return new OutputFile() {
            @Override
            public PositionOutputStream create(long blockSizeHint) {
                return counted;
            }

            @Override
            public PositionOutputStream createOrOverwrite(long blockSizeHint) {
                return counted;
            }

            @Override
            public boolean supportsBlockSize() {
                return false;
            }

            @Override
            public long defaultBlockSize() {
                return 0;
            }
        };
    }
}
