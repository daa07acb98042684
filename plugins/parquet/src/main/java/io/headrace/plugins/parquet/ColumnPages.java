package io.headrace.plugins.parquet;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/** The pages of one column of one row group, read as they are needed. Parquet's own reader holds a whole row group. */
final class ColumnPages implements PageReader {
    private static final ParquetMetadataConverter CONVERTER = new ParquetMetadataConverter();
    private static final int HEADER_BUFFER_BYTES = 512;

    private final SeekableByteChannel file;
    private final ColumnMetaData column;
    private final Limits limits;
    private final AtomicLong heldBytes;
    private int pageBytes;
    private long position;
    private long valuesRead;

    /** {@code heldBytes} counts the dictionaries and current pages of all the columns of the row group. */
    ColumnPages(SeekableByteChannel file, ColumnMetaData column, Limits limits, AtomicLong heldBytes) {
        this.heldBytes = heldBytes;
        this.file = file;
        this.column = column;
        this.limits = limits;
        boolean hasDictionary = column.dictionary_page_offset > 0
                && (column.dictionary_page_offset < column.data_page_offset || column.data_page_offset == 0);
        this.position = hasDictionary ? column.dictionary_page_offset : column.data_page_offset;
    }

    @Override
    public long getTotalValueCount() {
        return column.num_values;
    }

    @Override
    public @Nullable DictionaryPage readDictionaryPage() {
        try {
            long start = position;
            PageHeader header = header();
            if (header.type != PageType.DICTIONARY_PAGE) {
                position = start;
                return null;
            }
            DictionaryPageHeader page = header.dictionary_page_header;
            if (page.num_values > header.uncompressed_page_size) {
                throw new ParquetDecodingException("a dictionary has more values than bytes");
            }
            hold(requireSize(header.uncompressed_page_size));
            return new DictionaryPage(plain(header), page.num_values, CONVERTER.getEncoding(page.encoding));
        } catch (IOException e) {
            throw new ParquetDecodingException(e);
        }
    }

    @Override
    public @Nullable DataPage readPage() {
        try {
            while (valuesRead < column.num_values) {
                PageHeader header = header();
                if (header.type == PageType.DATA_PAGE || header.type == PageType.DATA_PAGE_V2) {
                    hold((long) requireSize(header.uncompressed_page_size) - pageBytes);
                    pageBytes = header.uncompressed_page_size;
                    DataPage page = header.type == PageType.DATA_PAGE ? firstVersion(header) : secondVersion(header);
                    valuesRead += page.getValueCount();
                    return page;
                }
                body(header);
            }
            return null;
        } catch (IOException e) {
            throw new ParquetDecodingException(e);
        }
    }

    private DataPage firstVersion(PageHeader header) throws IOException {
        DataPageHeader page = header.data_page_header;
        return new DataPageV1(
                plain(header),
                page.num_values,
                header.uncompressed_page_size,
                null,
                CONVERTER.getEncoding(page.repetition_level_encoding),
                CONVERTER.getEncoding(page.definition_level_encoding),
                CONVERTER.getEncoding(page.encoding));
    }

    /** The levels of a version 2 page come first, and are never compressed. */
    private DataPage secondVersion(PageHeader header) throws IOException {
        DataPageHeaderV2 page = header.data_page_header_v2;
        byte[] body = body(header);
        int repetition = page.repetition_levels_byte_length;
        int levels = repetition + page.definition_levels_byte_length;
        byte[] values = Codecs.decompress(
                page.is_compressed ? column.codec : CompressionCodec.UNCOMPRESSED,
                body,
                levels,
                requireSize(header.uncompressed_page_size - levels));
        return DataPageV2.uncompressed(
                page.num_rows,
                page.num_nulls,
                page.num_values,
                BytesInput.from(body, 0, repetition),
                BytesInput.from(body, repetition, levels - repetition),
                CONVERTER.getEncoding(page.encoding),
                BytesInput.from(values),
                null);
    }

    private PageHeader header() throws IOException {
        // Each column has its own place in the file, so what the buffer reads ahead is given back.
        class Buffered extends BufferedInputStream {
            Buffered() throws IOException {
                super(Channels.newInputStream(file.position(position)), HEADER_BUFFER_BYTES);
            }

            int unread() {
                return count - pos;
            }
        }
        Buffered in = new Buffered();
        PageHeader header = Util.readPageHeader(in);
        position = file.position() - in.unread();
        return header;
    }

    private BytesInput plain(PageHeader header) throws IOException {
        return BytesInput.from(
                Codecs.decompress(column.codec, body(header), 0, requireSize(header.uncompressed_page_size)));
    }

    private byte[] body(PageHeader header) throws IOException {
        byte[] body = ParquetDecoder.read(file, position, requireSize(header.compressed_page_size));
        position += body.length;
        CRC32 crc = new CRC32();
        crc.update(body, 0, header.isSetCrc() ? body.length : 0);
        if (header.isSetCrc() && (int) crc.getValue() != header.crc) {
            throw new ParquetDecodingException("a page fails its checksum");
        }
        return body;
    }

    private void hold(long moreBytes) {
        if (heldBytes.addAndGet(moreBytes) > Runtime.getRuntime().maxMemory() / 2) {
            throw new HeadraceException(
                    ErrorCode.RECORD_TOO_LARGE,
                    "One page of each column of the Parquet file is over half of the heap. Write it with smaller pages, or raise -Xmx.");
        }
    }

    /** Some writers make a page of a whole column chunk, so it may be larger than any record. */
    private int requireSize(int bytes) {
        if (bytes > Math.max(limits.maxRequestBytes(), Runtime.getRuntime().maxMemory() / 8)) {
            throw new HeadraceException(
                    ErrorCode.RECORD_TOO_LARGE,
                    "A page of the Parquet file is over an eighth of the heap. Write it with smaller pages, or raise -Xmx.");
        }
        return bytes;
    }
}
