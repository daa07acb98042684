package org.apache.hadoop.io.compress;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Gzip is what a table uses if its properties name no codec. Each stream serves one page. */
@SuppressWarnings("NullAway") // Parquet takes null for a codec that keeps no state between pages.
public final class GzipCodec implements CompressionCodec {
    @Override
    public @Nullable Decompressor createDecompressor() {
        return null;
    }

    @Override
    public @Nullable Compressor createCompressor() {
        return null;
    }

    @Override
    public CompressionInputStream createInputStream(InputStream page, Decompressor unused) {
        try {
            return new CompressionInputStream(new GZIPInputStream(page)) {
                @Override
                public int read() throws IOException {
                    return in.read();
                }

                @Override
                public int read(byte[] bytes, int offset, int length) throws IOException {
                    return in.read(bytes, offset, length);
                }

                @Override
                public void resetState() {}
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public CompressionOutputStream createOutputStream(OutputStream page, Compressor unused) {
        try {
            return new CompressionOutputStream(new GZIPOutputStream(page)) {
                @Override
                public void write(int oneByte) throws IOException {
                    out.write(oneByte);
                }

                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    out.write(bytes, offset, length);
                }

                @Override
                public void finish() throws IOException {
                    out.close();
                }

                @Override
                public void close() throws IOException {
                    out.close();
                }

                @Override
                public void resetState() {}
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
