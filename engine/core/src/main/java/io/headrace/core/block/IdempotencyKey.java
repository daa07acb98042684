package io.headrace.core.block;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.kit.Digests;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.agrona.DirectBuffer;

/**
 * An idempotency key as the journal keeps it: a fixed size, whatever the sender wrote.
 *
 * @param high the first 64 bits of the SHA-256 of stream and key
 * @param low the next 64 bits
 * @param fingerprint CRC32C and CRC32 of the body, which tell a retry from a key reused by mistake
 */
public record IdempotencyKey(long high, long low, long fingerprint) {
    public static final int BYTES = 3 * Long.BYTES;

    private static final int PIECE_BYTES = 1024;

    public static IdempotencyKey of(String stream, String key, DirectBuffer body, int start, int end) {
        ByteBuffer hash = ByteBuffer.wrap(Digests.sha256().digest((stream + "/" + key).getBytes(UTF_8)));
        CRC32C castagnoli = new CRC32C();
        CRC32 ieee = new CRC32();
        byte[] piece = new byte[Math.min(end - start, PIECE_BYTES)];
        for (int at = start; at < end; at += piece.length) {
            int length = Math.min(piece.length, end - at);
            body.getBytes(at, piece, 0, length);
            castagnoli.update(piece, 0, length);
            ieee.update(piece, 0, length);
        }
        return new IdempotencyKey(hash.getLong(), hash.getLong(), (castagnoli.getValue() << 32) | ieee.getValue());
    }
}
