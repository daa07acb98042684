package io.headrace.plugins.parquet;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.HeapShare;
import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Item;
import io.headrace.kit.format.Records;
import io.headrace.kit.format.SchemaFormat;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A map for each row. */
final class ParquetDecoder implements Decoder {
    private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);
    private static final int TRAILER_BYTES = Integer.BYTES + MAGIC.length;

    /** A parsed footer takes up to 20 times the room of its bytes. */
    private static final int MAX_FOOTER_BYTES = HeapShare.part(48);

    /** The reader of a column takes a few KiB, beside its pages. */
    private static final int MAX_COLUMNS = HeapShare.part(16 << 10);

    private final SeekableByteChannel file;
    private final Limits limits;
    private final FileMetaData footer;
    private final MessageType schema;
    private final Map<String, String> typeHints;
    private final Assembly assembly;
    private final Map<String, String> shared;
    private int nextGroup;
    private long leftInGroup;
    private long count;
    private @Nullable RecordReader<?> rows;

    ParquetDecoder(SeekableByteChannel file, boolean unionIndexes, Limits limits) throws IOException {
        this.file = file;
        this.limits = limits;
        byte[] bytes = footerBytes();
        try {
            this.footer = Util.readFileMetaData(new ByteArrayInputStream(bytes), bytes.length);
            if (footer.schema.size() > MAX_COLUMNS) {
                throw new HeadraceException(
                        ErrorCode.RECORD_TOO_LARGE,
                        "The Parquet file has over " + MAX_COLUMNS
                                + " columns, which is one for each 16KiB of heap. Raise -Xmx.");
            }
            var described = new ParquetMetadataConverter()
                    .fromParquetMetadata(footer.deepCopy().setRow_groups(List.of()))
                    .getFileMetaData();
            this.schema = described.getSchema();
            this.typeHints = new HashMap<>(described.getKeyValueMetaData());
            typeHints.keySet().removeIf(key -> !key.startsWith(ParquetSchemas.TYPE));
            this.assembly = new Assembly(schema, typeHints, unionIndexes, limits);
            this.shared = Map.of(SchemaFormat.PARQUET_SCHEMA, ParquetSchemas.text(schema));
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw damage(e);
        }
    }

    MessageType schema() {
        return schema;
    }

    /** The entries of the file's metadata that give columns the types that Parquet lacks. */
    Map<String, String> typeHints() {
        return typeHints;
    }

    CompressionCodecName codec() {
        return CompressionCodecName.fromParquet(footer.row_groups.get(0).columns.get(0).meta_data.codec);
    }

    @Override
    public boolean next(Item item) {
        try {
            while (leftInGroup <= 0) {
                if (nextGroup == footer.row_groups.size()) {
                    return false;
                }
                open(footer.row_groups.get(nextGroup++));
            }
            assembly.item = item;
            requireNonNull(rows).read();
        } catch (RuntimeException e) {
            throw damage(e);
        }
        item.shared = shared;
        leftInGroup--;
        count++;
        return true;
    }

    static byte[] read(SeekableByteChannel file, long position, int length) throws IOException {
        if (position < 0 || length < 0 || length > file.size() - position) {
            throw new EOFException("it points past its own end");
        }
        ByteBuffer bytes = ByteBuffer.allocate(length);
        for (file.position(position); bytes.hasRemaining(); ) {
            if (file.read(bytes) < 0) {
                throw new EOFException("it shrank while it was read");
            }
        }
        return bytes.array();
    }

    private void open(RowGroup group) {
        leftInGroup = group.num_rows;
        if (leftInGroup <= 0) {
            return;
        }
        Map<List<String>, ColumnMetaData> columns = new HashMap<>();
        group.columns.forEach(chunk -> columns.put(chunk.meta_data.path_in_schema, chunk.meta_data));
        AtomicLong heldBytes = new AtomicLong();
        PageReadStore pages = new PageReadStore() {
            @Override
            public PageReader getPageReader(ColumnDescriptor column) {
                return new ColumnPages(file, requireNonNull(columns.get(List.of(column.getPath()))), limits, heldBytes);
            }

            @Override
            public long getRowCount() {
                return group.num_rows;
            }
        };
        rows = new ColumnIOFactory(footer.created_by).getColumnIO(schema).getRecordReader(pages, assembly);
    }

    private byte[] footerBytes() throws IOException {
        long size = file.size();
        if (size >= MAGIC.length && !Arrays.equals(read(file, 0, MAGIC.length), MAGIC)) {
            throw new HeadraceException(
                    ErrorCode.PARQUET_INVALID, "This is not a Parquet file, or it is encrypted. Name its true format.");
        }
        byte[] trailer = size < MAGIC.length + TRAILER_BYTES
                ? new byte[TRAILER_BYTES]
                : read(file, size - TRAILER_BYTES, TRAILER_BYTES);
        int length = ByteBuffer.wrap(trailer).order(LITTLE_ENDIAN).getInt();
        if (!Arrays.equals(trailer, Integer.BYTES, TRAILER_BYTES, MAGIC, 0, MAGIC.length)
                || length < 0
                || length > size - TRAILER_BYTES) {
            throw new HeadraceException(
                    ErrorCode.PARQUET_INVALID,
                    "The Parquet file is cut off: it has no footer. Get a whole copy of it.");
        }
        if (length > limits.maxRequestBytes()) {
            throw Records.tooLarge("The Parquet file's footer", limits);
        }
        if (length > MAX_FOOTER_BYTES) {
            throw new HeadraceException(
                    ErrorCode.RECORD_TOO_LARGE,
                    "The Parquet file's footer is over a 48th of the heap. Write it with fewer row groups, or raise -Xmx.");
        }
        return read(file, size - TRAILER_BYTES - length, length);
    }

    /** The library reports damage by exceptions of every kind. */
    private HeadraceException damage(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null && !(cause instanceof HeadraceException)) {
            cause = cause.getCause();
        }
        return cause instanceof HeadraceException known
                ? known
                : new HeadraceException(
                        ErrorCode.PARQUET_INVALID,
                        "The Parquet file is damaged" + (count == 0 ? "" : " after row " + count) + ": "
                                + Names.quote(String.valueOf(cause.getMessage())) + ". Get a whole copy of it.");
    }
}
