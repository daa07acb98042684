package io.headrace.plugins.files.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.kit.format.Utf8Input;
import io.headrace.plugins.files.Codec;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.util.Arrays;

/** Opens a followed file as text. */
final class Log {
    private Log() {}

    /** The file of that name is no longer the one that was listed. */
    static final class Moved extends IOException {}

    static boolean isCompressed(Found file) throws IOException {
        return Codec.of(file.path()) != Codec.NONE;
    }

    /** A plain file's stream skips by seeking. */
    static InputStream open(Found file) throws IOException {
        InputStream raw;
        try {
            raw = new FileInputStream(file.path().toFile());
        } catch (FileNotFoundException e) {
            throw Files.exists(file.path()) && !Files.isReadable(file.path())
                    ? new AccessDeniedException(file.path().toString())
                    : new Moved();
        }
        try {
            Found now = Found.of(file.path(), file.path());
            if (now == null || now.inode() != file.inode()) {
                throw new Moved();
            }
            PushbackInputStream text = new PushbackInputStream(Codec.decompress(raw), 2);
            byte[] opening = text.readNBytes(2);
            text.unread(opening);
            return opening.length == 2 && Utf8Input.isUtf16Mark(opening[0], opening[1])
                    ? Utf8Input.of(text, UTF_8)
                    : text;
        } catch (IOException | RuntimeException e) {
            raw.close();
            throw e;
        }
    }

    static byte[] head(Found file) throws IOException {
        try (InputStream in = open(file)) {
            return in.readNBytes(Cursor.HEAD_BYTES);
        }
    }

    /** Whether the shorter of two openings begins the other. */
    static boolean agree(byte[] one, byte[] other) {
        int length = Math.min(one.length, other.length);
        return length > 0 && Arrays.equals(one, 0, length, other, 0, length);
    }
}
