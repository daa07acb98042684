package io.headrace.ingest.http;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** The content encodings that a body may have. */
public enum ContentEncoding {
    NONE,
    GZIP,
    DEFLATE,
    ZSTD;

    private static final int BUFFER_BYTES = 16 << 10;

    static ContentEncoding named(@Nullable String contentEncoding) {
        return switch (contentEncoding == null ? "" : contentEncoding.strip().toLowerCase(Locale.ROOT)) {
            case "", "identity" -> NONE;
            case "gzip", "x-gzip" -> GZIP;
            case "deflate" -> DEFLATE;
            case "zstd" -> ZSTD;
            default ->
                throw new HeadraceException(
                        ErrorCode.UNKNOWN_ENCODING,
                        "Content-Encoding " + Names.quote(String.valueOf(contentEncoding))
                                + " is not supported. Use gzip, zstd, deflate or none.");
        };
    }

    /** What data with these two opening bytes is compressed with. Neither pair can open UTF-8 text. */
    public static ContentEncoding recognize(int first, int second) {
        return switch (((first & 0xFF) << 8) | (second & 0xFF)) {
            case 0x1F8B -> GZIP;
            case 0x28B5 -> ZSTD;
            default -> NONE;
        };
    }

    public InputStream open(InputStream compressed) throws IOException {
        return switch (this) {
            case NONE -> compressed;
            case GZIP -> new GZIPInputStream(compressed, BUFFER_BYTES);
            case DEFLATE -> new InflaterInputStream(compressed);
            case ZSTD -> new ZstdInputStreamNoFinalizer(compressed);
        };
    }
}
