package io.headrace.plugins.files;

import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.format.Content;
import io.headrace.engine.value.TextBuffer;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipException;

/** A compression. Each write is a whole gzip member or zstd frame, so a file can be cut back to any commit. */
public enum Codec {
    NONE(""),
    GZIP(".gz"),
    ZSTD(".zst");

    private static final int BUFFER_BYTES = 16 << 10;

    private static final int MAGIC_BYTES = 10;

    /** The first bytes, in hexadecimal, of compressions that are not read. As text, such a file would be stored as garbage. */
    private static final Map<String, Pattern> UNREAD = Map.of(
            "bzip2", Pattern.compile("425a683[1-9](314159265359|177245385090)"),
            "xz", Pattern.compile("fd377a585a00.*"),
            "lz4", Pattern.compile("04224d18.*"),
            "zip", Pattern.compile("504b0304.*"));

    final String extension;

    Codec(String extension) {
        this.extension = extension;
    }

    static Codec of(String fileName) {
        return fileName.endsWith(GZIP.extension) ? GZIP : fileName.endsWith(ZSTD.extension) ? ZSTD : NONE;
    }

    /** The bytes to append for some lines, which may be in {@code scratch}. */
    ByteBuffer encode(TextBuffer lines, TextBuffer scratch) throws IOException {
        if (this == NONE) {
            return ByteBuffer.wrap(lines.array(), 0, lines.length());
        }
        try (OutputStream out = open(scratch.clear())) {
            out.write(lines.array(), 0, lines.length());
        }
        return ByteBuffer.wrap(scratch.array(), 0, scratch.length());
    }

    /** By a file's first bytes, whatever its name. */
    public static Codec of(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return recognize(in.readNBytes(MAGIC_BYTES));
        } catch (NoSuchFileException gone) {
            return NONE;
        }
    }

    /** The stream decompressed, if it is compressed. Unsound or cut-off data is a {@link HeadraceException}, unlike a failure of the disk. */
    public static InputStream decompress(InputStream raw) throws IOException {
        PushbackInputStream in = new PushbackInputStream(raw, MAGIC_BYTES);
        byte[] opening = in.readNBytes(MAGIC_BYTES);
        in.unread(opening);
        Codec codec = recognize(opening);
        if (codec == NONE) {
            refuseUnread(opening);
            return in;
        }
        try {
            return new FilterInputStream(
                    codec == GZIP ? new GZIPInputStream(in, BUFFER_BYTES) : new ZstdInputStreamNoFinalizer(in)) {
                @Override
                public int read() throws IOException {
                    byte[] one = new byte[1];
                    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
                }

                @Override
                public int read(byte[] into, int offset, int length) throws IOException {
                    try {
                        return in.read(into, offset, length);
                    } catch (EOFException | ZipException | ZstdIOException e) {
                        throw codec.unsound(e);
                    }
                }

                /** What is ready may yet turn out to be unsound, and must not take what was read before it along. */
                @Override
                public int available() {
                    return 0;
                }
            };
        } catch (EOFException | ZipException e) {
            throw codec.unsound(e);
        }
    }

    /** A file's first bytes, decompressed. */
    public static Content contentOf(Path file, long bytes) throws IOException {
        boolean isPlain = of(file) == NONE;
        return new Content() {
            @Override
            public InputStream stream() throws IOException {
                return decompress(new Bounded(Files.newInputStream(file), bytes));
            }

            @Override
            public SeekableByteChannel channel() throws IOException {
                return isPlain ? Files.newByteChannel(file) : Content.super.channel();
            }

            @Override
            public String toString() {
                return file.toString();
            }
        };
    }

    OutputStream open(OutputStream out) throws IOException {
        return this == NONE
                ? out
                : this == GZIP
                        ? new GZIPOutputStream(out, BUFFER_BYTES)
                        : new ZstdOutputStreamNoFinalizer(out).setChecksum(true);
    }

    private static void refuseUnread(byte[] opening) {
        String hex = HexFormat.of().formatHex(opening);
        UNREAD.forEach((name, magic) -> {
            if (magic.matcher(hex).matches()) {
                throw new HeadraceException(
                        ErrorCode.BAD_COMPRESSION,
                        "It is compressed with " + name + ", which is not read. Decompress it, or use gzip or zstd.");
            }
        });
    }

    private static Codec recognize(byte[] opening) {
        String hex = HexFormat.of().formatHex(opening);
        return hex.startsWith("1f8b") ? GZIP : hex.startsWith("28b52ffd") ? ZSTD : NONE;
    }

    private HeadraceException unsound(IOException cause) {
        return new HeadraceException(
                ErrorCode.BAD_COMPRESSION,
                "It is not sound " + name().toLowerCase(Locale.ROOT) + " data: "
                        + (cause instanceof EOFException ? "it is cut off" : cause.getMessage())
                        + ". Get a whole copy of it.");
    }
}
