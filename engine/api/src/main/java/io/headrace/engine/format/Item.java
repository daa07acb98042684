package io.headrace.engine.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import io.headrace.engine.record.FieldNotes;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.PayloadKind;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Utf8;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.agrona.AsciiEncoding;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A record as a {@link Decoder} builds it. The decoder appends one valid JSON value, on one line, to {@link #value},
 * and may add attributes. The engine reuses an item from record to record.
 *
 * <p>The {@code put} methods append a value of a type that JSON cannot show, such as a date, and note that type for
 * the current field. To tell the item which field that is, take a {@link #mark} at each container and {@link #enter}
 * each member from it.
 */
public final class Item {
    /** The attribute that {@link #guessedCharset} sets. Its value is the charset's name. */
    public static final String GUESSED_CHARSET = "guessedCharset";

    /** Past this, notes that change no value are left out, so that a long list does not make its record too large. */
    private static final int MAX_OPTIONAL_NOTE_BYTES = 32 << 10;

    private static final byte[] UNION_PREFIX = "avro.union.typeIndex.".getBytes(UTF_8);
    private static final byte[] TYPE_PREFIX = (FieldNotes.PREFIX + "\n").getBytes(UTF_8);

    private static final byte[] ZONE_PREFIX = (FieldNotes.PREFIX + FieldNotes.ZONE + "\n").getBytes(UTF_8);

    /** What a message turned out to hold. */
    public enum Role {
        RECORD,
        /** A notice such as DDL, whose value is its fields. */
        EVENT,
        /** A tombstone or a marker, which is only counted. */
        MARKER
    }

    /** The record's JSON. Nothing checks it again, so write strings with {@link JsonText#quote}. */
    public final TextBuffer value = new TextBuffer();
    /** What {@link #value} holds, if not JSON on one line. */
    public PayloadKind kind = PayloadKind.JSON;

    /**
     * Where the record starts in the input, after decompression and conversion to UTF-8. By default it is the record's
     * number from 0.
     */
    public long offset;

    /** Set for a bad record, whose value is then its text as received. */
    public @Nullable HeadraceException fault;

    /** Attributes that many records have. Keep the same map object for as long as they stay the same. */
    public Map<String, String> shared = Map.of();

    public Role role = Role.RECORD;

    /** For a change message, the key columns that came beside it. */
    public List<String> keyColumns = List.of();

    /** The kind of event or marker. */
    public String notice = "";

    private final TextBuffer headers = new TextBuffer();
    private final TextBuffer path = new TextBuffer();
    private final HeaderMap own = new HeaderMap();

    /** The path's last step, if it has yet to be appended at {@code stepMark}. Most fields never need their path. */
    private byte @Nullable [] step;

    private int stepMark;
    private boolean hasGuessedCharset;
    private String warning = "";

    public Item clear() {
        value.clear();
        headers.clear();
        step = null;
        path.clear();
        kind = PayloadKind.JSON;
        role = Role.RECORD;
        notice = "";
        fault = null;
        hasGuessedCharset = false;
        warning = "";
        return this;
    }

    /** Notes that its text was read in the fallback charset. */
    public void guessedCharset() {
        hasGuessedCharset = true;
        warn("Some text is not UTF-8 and was read as windows-1252, which gives wrong letters if it is in another"
                + " character set. Set charset to what the data is saved as, or save it as UTF-8.");
        attribute(GUESSED_CHARSET, "windows-1252");
    }

    /** Reports a guess that the decoder has made. The sender's answer or the source's log shows it. */
    public void warn(String message) {
        warning = warning.isEmpty() ? message : warning + " " + message;
    }

    /** Empty if its decoder guessed nothing. */
    public String warning() {
        return warning;
    }

    /** The warnings of earlier records, with this record's if it is new. */
    public String addWarningTo(String earlier) {
        return warning.isEmpty() || earlier.contains(warning) ? earlier : (earlier + " " + warning).strip();
    }

    public boolean hasGuessedCharset() {
        return hasGuessedCharset;
    }

    /** Bounds the size of the value, and of the attributes. */
    public Item limitTo(TextBuffer.Bound bound) {
        value.limitTo(bound);
        headers.limitTo(bound);
        return this;
    }

    public HeaderMap own() {
        return own.wrap(headers.view(), 0, headers.length());
    }

    /** Shows this item in a record, so that its fields can be read before it is stored. */
    public FlowRecord load(FlowRecord record, String stream, String source, HeaderMap sharedMap) {
        record.identify(0, 0, stream, source).trace(0, "", 0).attributes().wrap(sharedMap, own());
        return record.wrapPayload(kind, value.view(), 0, value.length());
    }

    /** Makes this a bad record, which keeps these bytes of the input and becomes an error record. */
    public void reject(byte[] bytes, int start, int end, HeadraceException why) {
        byte[] kept = Arrays.copyOfRange(bytes, start, end);
        clear().value.append(kept, 0, kept.length);
        kind = Utf8.isValid(value.view(), 0, kept.length) ? PayloadKind.TEXT : PayloadKind.BYTES;
        fault = why;
    }

    /** Adds members, given as JSON without braces, to a map or a line of text. Any other value has no place for them. */
    public void addFields(TextBuffer members) {
        if (kind == PayloadKind.TEXT) {
            byte[] text = Arrays.copyOf(value.array(), value.length());
            JsonText.quote(text, 0, text.length, value.clear().append("{\"text\":"))
                    .append('}');
            kind = PayloadKind.JSON;
        }
        if (value.array()[0] == '{') {
            boolean isEmpty = !new Members().wrap(value.array(), 0).next();
            value.truncate(value.length() - 1)
                    .append(isEmpty ? "" : ",")
                    .append(members)
                    .append('}');
        }
    }

    /** Adds an attribute. Each name may be added only once. */
    public void attribute(String name, String text) {
        byte[] encoded = name.getBytes(UTF_8);
        headers.appendVarint(encoded.length).append(encoded, 0, encoded.length);
        putText(text);
    }

    /** The same for a name in UTF-8. */
    public void attribute(byte[] name, TextBuffer text) {
        headers.appendVarint(name.length)
                .append(name, 0, name.length)
                .appendVarint(text.length())
                .append(text);
    }

    /** Adds those of the attributes that the format or envelope has not set. */
    public void attributesUnlessSet(Map<String, String> attributes) {
        Map<String, String> set = headers.length() == 0 ? Map.of() : own().toMap();
        attributes.forEach((name, text) -> {
            if (!set.containsKey(name) && !shared.containsKey(name)) {
                attribute(name, text);
            }
        });
    }

    /** Adds attributes that are already encoded. */
    public void attributes(HeaderMap map) {
        headers.append(map.bytes(), map.offset(), map.length());
    }

    /** Makes this an event of the given type, whose fields are the value. */
    public void becomeEvent(String type) {
        role = Role.EVENT;
        notice = type;
        attribute("sdc.event.type", type);
        attribute("sdc.event.version", "1");
        attribute("sdc.event.creation_timestamp", Long.toString(System.currentTimeMillis()));
    }

    /** The stream that this item belongs in: {@code ofRecords}, or the source's errors or events. */
    public String stream(String ofRecords, String source) {
        return fault != null ? Names.errorStream(source) : role == Role.EVENT ? Names.eventStream(source) : ofRecords;
    }

    /** A path's step to the field with this key, for {@link #enter}. */
    public static byte[] step(String key) {
        return FieldPath.stepTo(key).getBytes(UTF_8);
    }

    /** The JSON before the value of a map's nth field. */
    public static byte[] opening(String key, int index) {
        TextBuffer json = JsonText.quote(key, new TextBuffer().append(index == 0 ? "" : ","))
                .append(':');
        return Arrays.copyOf(json.array(), json.length());
    }

    public long size() {
        return (long) value.length() + headers.length();
    }

    /** Goes back to when {@link #own} had this length. */
    public void dropNotesAfter(int length) {
        headers.truncate(length);
    }

    /** Marks the current path, which should be a container's, for {@link #enter} and {@link #leave}. */
    public int mark() {
        return path().length();
    }

    /** Moves to a field of the marked map. {@code next} comes from {@link #step}. */
    public void enter(int mark, byte[] next) {
        step = next;
        stepMark = mark;
    }

    /** Goes back to a mark, and returns the path for the caller to append one step to. */
    public TextBuffer enter(int mark) {
        leave(mark);
        return path;
    }

    /** Moves to an element of the marked list. */
    public void enter(int mark, int index) {
        leave(mark);
        path.append('[').appendWhole(index, 0).append(']');
    }

    /** Moves back to the marked container. */
    public void leave(int mark) {
        step = null;
        path.truncate(mark);
    }

    /** Notes the type of the current field. */
    public void type(FieldType type) {
        putName(TYPE_PREFIX);
        headers.appendVarint(type.name().length()).append(type.name());
    }

    public void fieldAttribute(String name, String text) {
        putName((FieldNotes.PREFIX + name + "\n").getBytes(UTF_8));
        putText(text);
    }

    public void unionIndex(int index) {
        if (headers.length() < MAX_OPTIONAL_NOTE_BYTES) {
            putName(UNION_PREFIX);
            headers.appendVarint(AsciiEncoding.digitCount(index)).appendWhole(index, 0);
        }
    }

    /** What {@link #unionIndex(int)} adds at a path that is the same in every record, for {@link #unionIndex(byte[])}. */
    public static byte[] unionIndexAt(String path, int index) {
        Item item = new Item();
        item.path.append(path);
        item.unionIndex(index);
        return Arrays.copyOf(item.headers.array(), item.headers.length());
    }

    public void unionIndex(byte[] entry) {
        if (headers.length() < MAX_OPTIONAL_NOTE_BYTES) {
            headers.append(entry, 0, entry.length);
        }
    }

    /** A null keeps the type of its field, if that is known and is not a string. */
    public void putNull(@Nullable FieldType type) {
        value.append("null");
        if (type != null && type != FieldType.STRING && headers.length() < MAX_OPTIONAL_NOTE_BYTES) {
            type(type);
        }
    }

    public void putWhole(long number, FieldType type) {
        value.appendWhole(number, 0);
        if (type != FieldType.INTEGER && number == (int) number && headers.length() < MAX_OPTIONAL_NOTE_BYTES) {
            type(type);
        }
    }

    /** JSON has no NaN or infinity, so those are strings that keep their type. */
    public void putDouble(double number) {
        if (Double.isFinite(number)) {
            value.appendFraction(number);
        } else {
            putTyped(Double.toString(number), FieldType.DOUBLE);
        }
    }

    public void putFloat(float number) {
        if (Float.isFinite(number)) {
            value.append(NumberOutput.toString(number, true));
            type(FieldType.FLOAT);
        } else {
            putTyped(Float.toString(number), FieldType.FLOAT);
        }
    }

    public void putDecimal(BigDecimal number, int precision) {
        value.append(number.toPlainString());
        type(FieldType.DECIMAL);
        fieldAttribute("precision", Integer.toString(precision));
        fieldAttribute("scale", Integer.toString(number.scale()));
    }

    /** A big-endian unscaled value. One far beyond its precision is kept as bytes, since printing it would take very long. */
    public void putDecimal(byte[] unscaled, int precision, int scale) {
        if (unscaled.length > precision + 16) {
            putBytes(unscaled);
        } else {
            putDecimal(
                    new BigDecimal(unscaled.length == 0 ? BigInteger.ZERO : new BigInteger(unscaled), scale),
                    precision);
        }
    }

    public void putUuid(byte[] bytes) {
        ByteBuffer halves = ByteBuffer.wrap(bytes);
        JsonText.quote(new UUID(halves.getLong(), halves.getLong()).toString(), value);
    }

    /** Text that a file says is of a type that its format lacks. If it is not, it is a plain string. */
    public void putText(String text, FieldType type) {
        JsonText.quote(text, value);
        if (type.holds(text)) {
            type(type);
        }
    }

    /** Bytes that claim to be text and are not UTF-8 are kept as bytes. */
    public void putText(byte[] bytes, int start, int end) {
        if (JsonText.isPlainAscii(bytes, start, end)) {
            value.append('"').append(bytes, start, end).append('"');
        } else if (Utf8.isValid(new UnsafeBuffer(bytes), start, end)) {
            JsonText.quote(bytes, start, end, value);
        } else {
            putBytes(Arrays.copyOfRange(bytes, start, end));
        }
    }

    public void putBytes(byte[] bytes) {
        putTyped(Trees.text(bytes), FieldType.BYTE_ARRAY);
    }

    public void putDate(long epochDay) {
        putTyped(LocalDate.ofEpochDay(epochDay).toString(), FieldType.DATE);
    }

    /** A time of day, in units of which a second has this many. */
    public void putTime(long units, long perSecond) {
        putTyped(
                Trees.text(LocalTime.ofNanoOfDay(Math.multiplyExact(units, 1_000_000_000 / perSecond))),
                FieldType.TIME);
    }

    /** A null of a column of dates and times without a zone. */
    public void putLocalNull() {
        putNull(FieldType.DATETIME);
        noteLocal();
    }

    /** A date and time without a zone is shown as that time in UTC, and noted, so that it is written without a zone again. */
    public void putMoment(long units, long perSecond, boolean isLocal) {
        putMoment(Instant.ofEpochSecond(
                Math.floorDiv(units, perSecond), Math.floorMod(units, perSecond) * (1_000_000_000 / perSecond)));
        if (isLocal) {
            noteLocal();
        }
    }

    public void putMoment(Instant moment) {
        value.append('"').appendMoment(moment).append('"');
        type(FieldType.DATETIME);
    }

    public void putTyped(String text, FieldType type) {
        JsonText.quote(text, value);
        type(type);
    }

    private void noteLocal() {
        if (headers.length() < MAX_OPTIONAL_NOTE_BYTES) {
            putName(ZONE_PREFIX);
            headers.appendVarint(FieldNotes.NO_ZONE.length()).append(FieldNotes.NO_ZONE);
        }
    }

    private TextBuffer path() {
        if (step != null) {
            path.truncate(stepMark).append(step, 0, step.length);
            step = null;
        }
        return path;
    }

    private void putName(byte[] prefix) {
        boolean isRoot = path().length() == 0;
        headers.appendVarint(prefix.length + (isRoot ? 1L : path.length()))
                .append(prefix, 0, prefix.length)
                .append(path);
        if (isRoot) {
            headers.append('/');
        }
    }

    private void putText(String text) {
        byte[] encoded = text.getBytes(UTF_8);
        headers.appendVarint(encoded.length).append(encoded, 0, encoded.length);
    }
}
