package io.headrace.server.admin;

import static java.util.Objects.requireNonNullElse;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Compresses an answer with zstd or gzip, if the client accepts one. It writes nothing before the first bytes, so that an early
 * failure can still be answered as a problem document.
 */
final class CompressedBody extends OutputStream {
    /** The fastest levels, since a replay is as fast as its compression. */
    private static final int LEVEL = 1;

    private static final int BUFFER_BYTES = 64 << 10;

    private final String encoding;
    private final OutputStream out;
    private @Nullable OutputStream compressor;
    private boolean isAbandoned;

    CompressedBody(String acceptEncoding, OutputStream out) {
        List<String> accepted = Stream.of(
                        acceptEncoding.toLowerCase(Locale.ROOT).replace(" ", "").split(",", -1))
                .filter(each -> !each.matches(".*;q=0(\\.0*)?"))
                .map(each -> each.replaceFirst(";.*", ""))
                .toList();
        this.encoding =
                Stream.of("zstd", "gzip").filter(accepted::contains).findFirst().orElse("");
        this.out = out;
    }

    /** The answer's content encoding, or an empty string. */
    String encoding() {
        return encoding;
    }

    @Override
    public void write(int b) throws IOException {
        open().write(b);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        if (length > 0) {
            open().write(bytes, offset, length);
        }
    }

    @Override
    public void flush() throws IOException {
        requireNonNullElse(compressor, out).flush();
    }

    /** Ends the compressed stream. */
    void finish() throws IOException {
        if (!encoding.isEmpty()) {
            open().close();
        }
        out.flush();
    }

    /** Frees the compressor. An answer that was not finished gets no ending, so that the client sees that it is cut off. */
    @Override
    public void close() throws IOException {
        isAbandoned = true;
        CloseHelper.close(compressor);
    }

    private OutputStream open() throws IOException {
        if (compressor == null && !encoding.isEmpty()) {
            OutputStream gate = new FilterOutputStream(out) {
                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    if (!isAbandoned) {
                        out.write(bytes, offset, length);
                    }
                }

                @Override
                public void close() {}
            };
            compressor = encoding.equals("zstd") ? new ZstdOutputStreamNoFinalizer(gate, LEVEL) : new QuickGzip(gate);
        }
        return requireNonNullElse(compressor, out);
    }

    private static final class QuickGzip extends GZIPOutputStream {
        QuickGzip(OutputStream out) throws IOException {
            super(out, BUFFER_BYTES, true);
            def.setLevel(LEVEL);
        }
    }
}
