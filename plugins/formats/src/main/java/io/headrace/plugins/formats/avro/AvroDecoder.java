package io.headrace.plugins.formats.avro;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Item;
import io.headrace.kit.format.Records;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.Arrays;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.InvalidNumberEncodingException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.jspecify.annotations.Nullable;

/** Reads a container file, or messages of a known schema, bare or in the single-object encoding. */
final class AvroDecoder implements Decoder {
    private static final byte[] SINGLE_OBJECT = {(byte) 0xC3, 1};
    private static final int SINGLE_OBJECT_BYTES = SINGLE_OBJECT.length + Long.BYTES;

    private final InputStream in;
    private final AvroFormat.AvroReading options;
    private final Limits limits;
    private @Nullable AvroContainer container;
    private @Nullable DatumReader reader;
    private long leftInBlock;
    private long count;

    AvroDecoder(Content content, AvroFormat.AvroReading options, Limits limits) throws IOException {
        this.in = new BufferedInputStream(content.stream(), content.bufferBytes());
        this.options = options;
        this.limits = limits;
    }

    @Override
    public boolean next(Item item) throws IOException {
        try {
            reader = reader == null ? open() : reader;
            if (!hasMore(reader)) {
                return false;
            }
            reader.read(item);
            count++;
            return true;
        } catch (EOFException | InvalidNumberEncodingException e) {
            throw fault(container == null && reader != null ? "it does not fit the schema" : "it is cut off");
        } catch (AvroRuntimeException
                | IllegalArgumentException
                | IndexOutOfBoundsException
                | DateTimeException
                | ArithmeticException
                | UnsupportedOperationException
                | StackOverflowError e) {
            throw fault("it is damaged (" + e.getMessage() + ")");
        }
    }

    private boolean hasMore(DatumReader values) throws IOException {
        if (container == null) {
            // A schema whose values take no bytes would never reach the end.
            return !values.isAtEnd() && count < leftInBlock;
        }
        while (leftInBlock == 0) {
            if (!values.isAtEnd()) {
                throw fault("a block holds more than it says");
            }
            byte[] block = container.next();
            if (block == null) {
                return false;
            }
            values.wrap(block, 0, block.length);
            leftInBlock = container.count();
        }
        leftInBlock--;
        return true;
    }

    private DatumReader open() throws IOException {
        in.mark(AvroContainer.MAGIC.length);
        byte[] opening = in.readNBytes(AvroContainer.MAGIC.length);
        if (Arrays.equals(opening, AvroContainer.MAGIC)) {
            container = new AvroContainer(in, limits);
            return new DatumReader(AvroSchemas.parse(container.schema(), false), !options.skipUnionIndexes(), limits);
        }
        String given = options.schema();
        if (given == null) {
            throw opening.length < AvroContainer.MAGIC.length
                    ? fault("it is cut off")
                    : new HeadraceException(
                            ErrorCode.AVRO_INVALID,
                            "This is not an Avro container file. If it is a single message, set schema.");
        }
        in.reset();
        byte[] bytes = in.readNBytes(limits.maxRequestBytes() + 1);
        if (bytes.length > limits.maxRequestBytes()) {
            throw Records.tooLarge("Avro that is not in a container file", limits);
        }
        Schema schema = schema(given);
        boolean isMarked =
                bytes.length >= SINGLE_OBJECT_BYTES && bytes[0] == SINGLE_OBJECT[0] && bytes[1] == SINGLE_OBJECT[1];
        if (isMarked
                && ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getLong(SINGLE_OBJECT.length)
                        != SchemaNormalization.parsingFingerprint64(schema)) {
            throw new HeadraceException(
                    ErrorCode.AVRO_INVALID,
                    "The message's fingerprint is of another schema. Set schema to the one that it was written with.");
        }
        DatumReader values = new DatumReader(schema, !options.skipUnionIndexes(), limits);
        values.wrap(bytes, isMarked ? SINGLE_OBJECT_BYTES : 0, bytes.length);
        leftInBlock = bytes.length;
        return values;
    }

    private static Schema schema(String given) {
        try {
            return AvroSchemas.parse(given, false);
        } catch (IllegalArgumentException e) {
            throw new HeadraceException(ErrorCode.BAD_PARAMETER, "schema: " + e.getMessage());
        }
    }

    private HeadraceException fault(String cause) {
        return new HeadraceException(
                ErrorCode.AVRO_INVALID,
                "The Avro data cannot be read " + (count == 0 ? "" : "after record " + count + " ") + "since " + cause
                        + ". Get a whole copy of it.");
    }
}
