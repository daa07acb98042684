package io.headrace.plugins.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.Names;
import io.headrace.kit.format.Records;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.XZInputStream;
import org.xerial.snappy.Snappy;

/**
 * Reads the blocks of a container file. Avro's own reader takes a file that is cut off within a block for whole, and
 * makes buffers of whatever size the file names.
 */
final class AvroContainer {
    static final byte[] MAGIC = {'O', 'b', 'j', 1};

    private static final int SYNC_BYTES = 16;
    private static final int CHECKSUM_BYTES = 4;

    private final Map<String, String> metadata = new HashMap<>();
    private final PushbackInputStream stream;
    private final BinaryDecoder in;
    private final Limits limits;
    private final byte[] sync;
    private long count;

    /** The stream is past the magic bytes. */
    AvroContainer(InputStream rest, Limits limits) throws IOException {
        this.stream = new PushbackInputStream(rest);
        this.in = DecoderFactory.get().directBinaryDecoder(stream, null);
        this.limits = limits;
        for (long left = in.readMapStart(); left > 0; left = left == 1 ? in.mapNext() : left - 1) {
            String key = new String(take(in.readLong()), UTF_8);
            String value = new String(take(in.readLong()), UTF_8);
            if (key.equals("avro.schema") || key.equals("avro.codec")) {
                metadata.put(key, value);
            }
        }
        this.sync = take(SYNC_BYTES);
    }

    String schema() {
        return metadata.getOrDefault("avro.schema", "");
    }

    /** How many records the last block holds. */
    long count() {
        return count;
    }

    /** The next block, decompressed, or null at the end. */
    byte @Nullable [] next() throws IOException {
        int first = stream.read();
        if (first < 0) {
            return null;
        }
        stream.unread(first);
        count = in.readLong();
        byte[] block = take(in.readLong());
        if (count < 0 || !Arrays.equals(take(SYNC_BYTES), sync)) {
            throw new AvroRuntimeException("a block does not end with the file's marker");
        }
        try {
            return decompress(block);
        } catch (IOException e) {
            throw new AvroRuntimeException("a block cannot be decompressed", e);
        }
    }

    private byte[] decompress(byte[] block) throws IOException {
        String codec = metadata.getOrDefault("avro.codec", "null");
        InputStream raw = new ByteArrayInputStream(block);
        return switch (codec) {
            case "null" -> block;
            case "snappy" -> unsnap(block);
            case "deflate" -> inflate(raw);
            case "zstandard" -> drain(new ZstdInputStreamNoFinalizer(raw));
            case "bzip2" -> drain(new BZip2CompressorInputStream(raw));
            case "xz" -> drain(new XZInputStream(raw, 2 * (limits.maxRequestBytes() >> 10) + (10 << 10)));
            default ->
                throw new HeadraceException(
                        ErrorCode.AVRO_INVALID,
                        "The codec " + Names.quote(codec)
                                + " is not known. Use null, deflate, snappy, zstandard, bzip2 or xz.");
        };
    }

    private byte[] unsnap(byte[] block) throws IOException {
        int length = block.length - CHECKSUM_BYTES;
        if (length < 1) {
            throw new EOFException();
        }
        byte[] plain = new byte[requireSize(Snappy.uncompressedLength(block, 0, length))];
        Snappy.uncompress(block, 0, length, plain, 0);
        CRC32 crc = new CRC32();
        crc.update(plain);
        if ((int) crc.getValue() != ByteBuffer.wrap(block).getInt(length)) {
            throw new AvroRuntimeException("a block fails its checksum");
        }
        return plain;
    }

    private byte[] inflate(InputStream raw) throws IOException {
        Inflater inflater = new Inflater(true);
        try {
            return drain(new InflaterInputStream(raw, inflater, 16 << 10));
        } finally {
            inflater.end();
        }
    }

    private byte[] drain(InputStream plain) throws IOException {
        try (plain) {
            byte[] bytes = plain.readNBytes(limits.maxRequestBytes() + 1);
            requireSize(bytes.length);
            return bytes;
        }
    }

    private byte[] take(long length) throws IOException {
        byte[] bytes = new byte[requireSize(length)];
        in.readFixed(bytes);
        return bytes;
    }

    private int requireSize(long length) {
        if (length < 0) {
            throw new AvroRuntimeException("a length is negative");
        }
        if (length > limits.maxRequestBytes()) {
            throw Records.tooLarge("A block of the Avro file", limits);
        }
        return (int) length;
    }
}
