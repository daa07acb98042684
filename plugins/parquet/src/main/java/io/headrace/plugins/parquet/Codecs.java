package io.headrace.plugins.parquet;

import com.github.luben.zstd.Zstd;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ParquetDecodingException;
import org.xerial.snappy.Snappy;

/** Compresses a file's pages with one codec, and decompresses pages of any. Parquet's own codecs need Hadoop's. */
record Codecs(CompressionCodecName name)
        implements CompressionCodecFactory, CompressionCodecFactory.BytesInputCompressor {
    static byte[] decompress(CompressionCodec codec, byte[] bytes, int start, int size) throws IOException {
        int length = bytes.length - start;
        if (codec == CompressionCodec.UNCOMPRESSED || size == 0) {
            return start == 0 ? bytes : Arrays.copyOfRange(bytes, start, bytes.length);
        }
        byte[] plain = new byte[size];
        long made = switch (codec) {
            case SNAPPY ->
                Snappy.uncompressedLength(bytes, start, length) == size
                        ? Snappy.uncompress(bytes, start, length, plain, 0)
                        : -1;
            case ZSTD -> Zstd.decompressByteArray(plain, 0, size, bytes, start, length);
            case LZ4_RAW -> new Lz4Decompressor().decompress(bytes, start, length, plain, 0, size);
            case GZIP -> {
                try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes, start, length))) {
                    yield in.readNBytes(plain, 0, size);
                }
            }
            default ->
                throw new HeadraceException(
                        ErrorCode.PARQUET_INVALID,
                        "The codec " + codec + " is not read. Write the file with snappy, gzip, zstd or lz4_raw.");
        };
        if (made != size) {
            throw new ParquetDecodingException("a page is not of the size that it says");
        }
        return plain;
    }

    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName codec) {
        return this;
    }

    @Override
    public CompressionCodecName getCodecName() {
        return name;
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
        throw new UnsupportedOperationException("Only writers are given this factory");
    }

    @Override
    public void release() {}

    @Override
    public BytesInput compress(BytesInput page) throws IOException {
        if (name == CompressionCodecName.UNCOMPRESSED) {
            return page;
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream((int) page.size());
        try (OutputStream out = name == CompressionCodecName.GZIP ? new GZIPOutputStream(bytes) : bytes) {
            page.writeAllTo(out);
        }
        return switch (name) {
            case SNAPPY -> BytesInput.from(Snappy.compress(bytes.toByteArray()));
            case ZSTD -> BytesInput.from(Zstd.compress(bytes.toByteArray()));
            default -> BytesInput.from(bytes.toByteArray());
        };
    }
}
