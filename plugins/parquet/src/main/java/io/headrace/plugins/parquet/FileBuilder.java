package io.headrace.plugins.parquet;

import io.headrace.kit.json.JsonCursor;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** Sets up Parquet's file writer on a stream. */
final class FileBuilder extends ParquetWriter.Builder<JsonCursor, FileBuilder> {
    /** A row group is held in memory until it is whole, so in a small heap it is less than this. */
    private static final long MOST_ROW_GROUP_BYTES = 64 << 20;

    private final RowWriter rows;

    FileBuilder(RowWriter rows, Map<String, String> metadata, CompressionCodecName codec, OutputStream out) {
        super(new StreamFile(out));
        this.rows = rows;
        withConf(new PlainParquetConfiguration())
                .withExtraMetaData(metadata)
                .withCodecFactory(new Codecs(codec))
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
    @SuppressWarnings("deprecation") // The deprecated method is the abstract one.
    protected WriteSupport<JsonCursor> getWriteSupport(Configuration unused) {
        return rows;
    }

    /** A stream in the role of both the file and the file's stream. Closing it leaves the stream beneath open. */
    private static final class StreamFile extends PositionOutputStream implements OutputFile {
        private final OutputStream out;
        private long position;

        StreamFile(OutputStream out) {
            this.out = out;
        }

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

        @Override
        public PositionOutputStream create(long blockSizeHint) {
            return this;
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSizeHint) {
            return this;
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }
}
