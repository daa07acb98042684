package io.headrace.plugins.stages;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.flow.StateSpec;
import io.headrace.engine.io.Documents;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A key that one or more expressions give, as text. Equal numbers give the same text, and so does a number and its digits. For one thread. */
public final class KeyText {
    private final List<Evaluator> parts;

    public KeyText(List<Expression> expressions) {
        this.parts = expressions.stream().map(Expression::compile).toList();
    }

    /** Appends the record's key, and returns whether it has one. It has none if a part is null. */
    public boolean append(FlowRecord record, TextBuffer out) {
        for (int i = 0; i < parts.size(); i++) {
            Value value = parts.get(i).evaluate(record);
            if (value.isNull()) {
                return false;
            }
            appendPart(value, i, out);
        }
        return true;
    }

    /** The record's key as people read it, with commas between its parts, or null if it has none. */
    public @Nullable String shown(FlowRecord record) {
        TextBuffer key = new TextBuffer();
        return append(record, key) ? key.toString().replace("\0", ", ").replace("\\\\", "\\") : null;
    }

    /** Appends the part of a key with this index. Parts have a zero byte between them, and a backslash escapes one within a part. */
    public static void appendPart(Value value, int index, TextBuffer out) {
        if (index > 0) {
            out.append('\0');
        }
        if (value.isContainer()) {
            value.writeJson(out);
        } else if (value.kind() == Value.Kind.FRACTION || value.isDecimal()) {
            out.append(value.decimal().stripTrailingZeros().toPlainString());
        } else {
            byte[] text = value.textBytes();
            int start = value.textStart();
            for (int at = start; at < value.textEnd(); at++) {
                if (text[at] == 0 || text[at] == '\\') {
                    out.append(text, start, at).append('\\');
                    start = at;
                }
            }
            out.append(text, start, value.textEnd());
        }
    }

    /** Whether an erase is looking for one of the parts of the key that starts at this offset. */
    public static boolean isSought(TextBuffer key, int offset, StateSpec.Sought sought) {
        return Stream.of(new String(key.array(), offset, key.length() - offset, UTF_8).split("\0", -1))
                .anyMatch(part -> sought.isValue(part.replace("\\\\", "\\")));
    }

    /** Checks a setting that holds a key. */
    public static void require(String setting, List<Expression> key) {
        if (key.isEmpty() || !key.stream().anyMatch(Expression::needsRecord)) {
            throw new IllegalArgumentException(
                    "'" + setting + "' must read the record, as in " + setting + ": \"${record:value('/id')}\".");
        }
    }

    /** The part of a {@link StateSpec#shape} that stands for these expressions. */
    public static String shapeOf(Collection<Expression> expressions) {
        return Documents.write(expressions.stream().map(Expression::identity).toList());
    }
}
