package io.headrace.engine.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A reusable holder of one value. Create one for each thread, and pass it to the methods that read or set fields.
 *
 * <p>The getters convert as expressions do, and throw a {@link RecordFault} if they cannot. A value that was read from
 * JSON remembers its text, so copying it to another field keeps every digit.
 */
public final class Value {
    /** How the value is held. {@code OBJECT} is a decimal, bytes, a time, a list or a map. */
    public enum Kind {
        NULL,
        BOOLEAN,
        WHOLE,
        FRACTION,
        TEXT,
        OBJECT
    }

    private static final byte[] NONE = {};

    private final TextBuffer scratch = new TextBuffer();
    private @Nullable StringBuilder digits;
    private Kind kind = Kind.NULL;
    private long whole;
    private double fraction;
    private @Nullable Object object;

    /** Its string form, once {@code hasText}. */
    private byte[] text = NONE;

    private int textStart;
    private int textEnd;
    private boolean hasText;

    /** Its JSON as received, if {@code jsonEnd} is not 0. */
    private byte[] json = NONE;

    private int jsonStart;
    private int jsonEnd;

    public Kind kind() {
        return kind;
    }

    public boolean isNull() {
        return kind == Kind.NULL;
    }

    public Value setNull() {
        return become(Kind.NULL);
    }

    public Value setBoolean(boolean value) {
        whole = value ? 1 : 0;
        return become(Kind.BOOLEAN);
    }

    public Value setWhole(long value) {
        whole = value;
        return become(Kind.WHOLE);
    }

    public Value setFraction(double value) {
        fraction = value;
        return become(Kind.FRACTION);
    }

    /** An empty buffer to build a string in. Finish with {@link #endText}. */
    public TextBuffer beginText() {
        return scratch.clear();
    }

    public Value endText() {
        return become(Kind.TEXT).showText(scratch.array(), 0, scratch.length());
    }

    /**
     * Sets the value to null, a Boolean, Integer, Long, Double, BigDecimal, String, byte array, LocalDate, LocalTime,
     * Instant or OffsetDateTime, or to a List or Map of those.
     */
    public Value set(@Nullable Object value) {
        if (value == null) {
            return setNull();
        } else if (value instanceof Boolean flag) {
            return setBoolean(flag);
        } else if (value instanceof Long || value instanceof Integer) {
            return setWhole(((Number) value).longValue());
        } else if (value instanceof Double number) {
            return setFraction(number);
        } else if (value instanceof String string) {
            beginText().append(string);
            endText();
        } else {
            become(Kind.OBJECT);
        }
        object = value;
        return this;
    }

    /** Takes a span of valid JSON, which must stay as it is while this value is used. */
    public Value setJson(byte[] bytes, int start, int end) {
        switch (bytes[start]) {
            case 'n' -> setNull();
            case 't', 'f' -> setBoolean(bytes[start] == 't');
            case '{', '[' -> become(Kind.OBJECT);
            case '"' -> {
                if (JsonText.hasEscape(bytes, start + 1, end - 1)) {
                    JsonText.unescape(bytes, start + 1, end - 1, beginText());
                    endText();
                } else {
                    become(Kind.TEXT).showText(bytes, start + 1, end - 1);
                }
            }
            default -> setNumber(bytes, start, end);
        }
        json = bytes;
        jsonStart = start;
        jsonEnd = end;
        return this;
    }

    /** Appends the value as JSON. */
    public TextBuffer writeJson(TextBuffer out) {
        if (jsonEnd > 0) {
            return out.append(json, jsonStart, jsonEnd);
        }
        switch (kind) {
            case TEXT -> JsonText.quote(text, textStart, textEnd, out);
            case BOOLEAN, WHOLE -> writeText(out);
            case FRACTION -> out.append(digitsOf(Trees.finite(fraction)));
            case NULL, OBJECT -> Trees.write(object, out);
        }
        return out;
    }

    /** Appends its string form, which for null is empty. */
    public TextBuffer writeText(TextBuffer out) {
        return out.append(textBytes(), textStart, textEnd);
    }

    /** The array that holds its string form. Call this before {@link #textStart} and {@link #textEnd}. */
    public byte[] textBytes() {
        if (!hasText) {
            scratch.clear();
            switch (kind) {
                case BOOLEAN -> scratch.append(whole == 0 ? "false" : "true");
                case WHOLE -> scratch.appendWhole(whole, 0);
                case FRACTION -> scratch.append(digitsOf(fraction));
                case OBJECT -> scratch.append(Trees.text(object()));
                case NULL, TEXT -> {}
            }
            showText(scratch.array(), 0, scratch.length());
        }
        return text;
    }

    public int textStart() {
        return textStart;
    }

    public int textEnd() {
        return textEnd;
    }

    /** The value as a string, which is empty for null. */
    public String string() {
        return object instanceof String known ? known : new String(textBytes(), textStart, textEnd - textStart, UTF_8);
    }

    /** Its string form, except that a number or container keeps the JSON that it came as. */
    public String stringAsWritten() {
        return kind == Kind.TEXT || isNull() || jsonEnd == 0 ? string() : received();
    }

    public boolean isEmptyText() {
        return kind == Kind.NULL || (kind == Kind.TEXT && textStart == textEnd);
    }

    /** Whether arithmetic on it is in doubles. */
    public boolean isFloating() {
        return kind == Kind.FRACTION || (kind == Kind.TEXT && Numbers.looksFractional(text, textStart, textEnd));
    }

    public boolean isDecimal() {
        return kind == Kind.OBJECT && object() instanceof BigDecimal;
    }

    public boolean bool() {
        return switch (kind) {
            case NULL -> false;
            case BOOLEAN -> whole != 0;
            case TEXT -> textEnd - textStart == 4 && string().equalsIgnoreCase("true");
            default -> throw isNot("true or false");
        };
    }

    /** The value as a whole number. A fraction is cut off, and null is 0. */
    public long whole() {
        try {
            return kind == Kind.WHOLE
                    ? whole
                    : isEmptyText()
                            ? 0
                            : kind == Kind.TEXT
                                    ? Numbers.whole(text, textStart, textEnd)
                                    : kind == Kind.FRACTION
                                            ? (long) fraction
                                            : decimal().longValue();
        } catch (NumberFormatException e) {
            throw isNot(
                    isFloating() && string().matches("[-\\d.]+")
                            ? "a whole number. Give the other side a point, as in 100.0, or convert the field first"
                            : "a whole number");
        }
    }

    /** The value as a double. Null is 0. */
    public double fraction() {
        try {
            return kind == Kind.FRACTION
                    ? fraction
                    : kind == Kind.WHOLE
                            ? (double) whole
                            : isEmptyText()
                                    ? 0
                                    : kind == Kind.TEXT
                                            ? Numbers.fraction(text, textStart, textEnd)
                                            : decimal().doubleValue();
        } catch (NumberFormatException e) {
            throw isNot("a number");
        }
    }

    /** The number with every digit that it was written with. */
    public BigDecimal decimal() {
        try {
            if (kind == Kind.FRACTION && jsonEnd > 0) {
                return Numbers.decimal(received());
            }
            return object() instanceof BigDecimal known
                    ? known
                    : isEmptyText() ? BigDecimal.ZERO : Numbers.decimal(string());
        } catch (NumberFormatException e) {
            throw isNot("a number");
        }
    }

    /** The moment that a date or time stands for, in UTC. A string never coerces to one. */
    public @Nullable Instant instant() {
        Object time = object();
        if (time == null || time instanceof Instant) {
            return (Instant) time;
        } else if (time instanceof LocalDate date) {
            return date.atStartOfDay().toInstant(ZoneOffset.UTC);
        } else if (time instanceof LocalTime ofDay) {
            return ofDay.atDate(LocalDate.EPOCH).toInstant(ZoneOffset.UTC);
        } else if (time instanceof OffsetDateTime zoned) {
            return zoned.toInstant();
        }
        throw isNot("a date. Make it one with a convert stage or a time: function");
    }

    /** The value as one of the Java objects that {@link #set} takes. */
    public @Nullable Object object() {
        if (kind == Kind.OBJECT && object == null) {
            object = isContainer() ? Trees.read(json, jsonStart) : Numbers.decimal(received());
        }
        return switch (kind) {
            case NULL, OBJECT -> object;
            case BOOLEAN -> Boolean.valueOf(whole != 0);
            case WHOLE -> Long.valueOf(whole);
            case FRACTION -> Double.valueOf(fraction);
            case TEXT -> string();
        };
    }

    public boolean isContainer() {
        return (jsonEnd > 0 && (json[jsonStart] | 0x20) == '{') || object instanceof Map || object instanceof List;
    }

    /** The value's type if JSON cannot show it, and otherwise null. */
    public @Nullable FieldType hiddenType() {
        return kind == Kind.OBJECT && jsonEnd == 0 && !isContainer() ? FieldType.of(this) : null;
    }

    /** A fault which says that the value is not what was wanted, such as {@code "a number"}. */
    public RecordFault isNot(String wanted) {
        String shown = isNull()
                ? "null"
                : isContainer() ? "A " + FieldType.of(this).name().toLowerCase(Locale.ROOT) : Names.quote(string());
        return RecordFault.evaluation(shown + " is not " + wanted + ".");
    }

    private void setNumber(byte[] bytes, int start, int end) {
        if (Numbers.looksFractional(bytes, start, end)) {
            setFraction(Numbers.fraction(bytes, start, end));
            return;
        }
        try {
            setWhole(Numbers.whole(bytes, start, end));
        } catch (NumberFormatException tooLarge) {
            become(Kind.OBJECT);
        }
    }

    private String received() {
        return new String(json, jsonStart, jsonEnd - jsonStart, UTF_8);
    }

    private CharSequence digitsOf(double number) {
        if (digits == null) {
            digits = new StringBuilder();
        }
        digits.setLength(0);
        return digits.append(number);
    }

    private Value become(Kind newKind) {
        kind = newKind;
        object = null;
        hasText = false;
        json = NONE;
        jsonEnd = 0;
        return this;
    }

    private Value showText(byte[] bytes, int start, int end) {
        text = bytes;
        textStart = start;
        textEnd = end;
        hasText = true;
        return this;
    }
}
