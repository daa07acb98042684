package io.headrace.plugins.stages;

import io.headrace.engine.HeapShare;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.Document;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.record.TableAttributes;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Replaces values by their masked text, as one {@code mask} stage's config says. For one thread. */
final class Masker {
    private static final int FIXED_LENGTH = 10;

    private final Mask.Config config;
    private final Map<FieldPath, Consumer<Fields>> copyEdits = new HashMap<>();
    private final Value value = new Value();
    private final TextBuffer masked = new TextBuffer();

    /** How much longer than the originals the masked values of the current record are. */
    private long growth;

    Masker(Mask.Config config) {
        this.config = config;
    }

    /** Masks the fields that a path or pattern matches. */
    Consumer<Fields> at(FieldPath pattern) {
        return editing(pattern, false);
    }

    /** Like {@link #at}, for a change record. A column that masking changes is marked, so no target uses it as a key. */
    Consumer<Fields> inChange(FieldPath pattern) {
        return editing(pattern, pattern.depth() <= 1);
    }

    /** Masks a copy of a change record's columns, in which they still have the paths that they arrived with. */
    void maskCopy(FlowRecord change, Fields copy) {
        for (FieldPath path : config.fields()) {
            for (FieldPath former : change.formerPaths(path)) {
                copyEdits.computeIfAbsent(former, this::at).accept(copy);
            }
        }
    }

    private Consumer<Fields> editing(FieldPath pattern, boolean marks) {
        Consumer<Fields> edit = BuiltIn.editing(pattern, (fields, path, place) -> {
            if (mask(fields, path) && marks) {
                fields.setAttribute(path, TableAttributes.MASKED, "true");
            }
        });
        return fields -> {
            growth = 0;
            edit.accept(fields);
        };
    }

    /** Masks one field, and returns whether the field may have changed. */
    private boolean mask(Fields fields, FieldPath path) {
        Document document = fields.document();
        document.find(path);
        value.setJson(fields.json().array(), document.start(), document.end());
        if (value.isNull()) {
            fields.set(path, value); // This drops earlier duplicates of the key, which may have values.
            return false;
        }
        if (!value.isContainer()) {
            String clear = value.stringAsWritten();
            String hidden = mask(clear);
            fields.set(path, value.set(hidden));
            return !hidden.equals(clear);
        }
        try {
            writeMembers(fields.json().array(), document.start());
            fields.setJson(path, masked);
            fields.dropType(path);
            return true;
        } finally {
            masked.clear();
        }
    }

    private String mask(String text) {
        if (config.template() != null) {
            return following(config.template(), text);
        }
        Pattern regex = config.regex();
        if (regex != null && !config.showGroups().isEmpty()) {
            return showingGroups(regex.matcher(text), text);
        }
        return regex == null
                ? hide(text)
                : regex.matcher(text).replaceAll(found -> Matcher.quoteReplacement(hide(found.group())));
    }

    /** The result ends with the shorter of the template and the text. */
    private String following(String template, String text) {
        StringBuilder result = new StringBuilder();
        PrimitiveIterator.OfInt clear = text.codePoints().iterator();
        for (PrimitiveIterator.OfInt marks = template.codePoints().iterator(); marks.hasNext() && clear.hasNext(); ) {
            int mark = marks.nextInt();
            int character = clear.nextInt();
            result.appendCodePoint(mark == '#' ? character : mark);
        }
        return result.toString();
    }

    /** Hides all but the chosen groups of each match, and so hides a value without a match whole. */
    private String showingGroups(Matcher found, String text) {
        BitSet shown = new BitSet();
        while (found.find()) {
            config.showGroups().stream()
                    .filter(group -> found.start(group) >= 0)
                    .forEach(group -> shown.set(found.start(group), found.end(group)));
        }
        StringBuilder result = new StringBuilder();
        for (int start = 0, end; start < text.length(); start = end) {
            end = shown.get(start) ? shown.nextClearBit(start) : shown.nextSetBit(start);
            end = end < 0 ? text.length() : end;
            result.append(shown.get(start) ? text.substring(start, end) : hide(text.substring(start, end)));
        }
        return result.toString();
    }

    /** Writes the container straight to JSON, since Java's maps and lists would take many times its size. */
    private void writeMembers(byte[] json, int start) {
        Members member = new Members().wrap(json, start);
        int empty = masked.append(member.isObject() ? '{' : '[').length();
        while (member.next()) {
            Trees.separate(masked, empty).append(json, member.start(), member.valueStart());
            if (member.isContainer()) {
                writeMembers(json, member.valueStart());
            } else if (member.isNull()) {
                masked.append("null");
            } else {
                JsonText.quote(
                        mask(value.setJson(json, member.valueStart(), member.valueEnd())
                                .stringAsWritten()),
                        masked);
            }
        }
        masked.append(member.isObject() ? '}' : ']');
    }

    private String hide(String text) {
        int length = text.codePointCount(0, text.length());
        int hidden = length > config.keepLast() ? length - config.keepLast() : length;
        int count = config.keepLength() ? hidden : FIXED_LENGTH;
        growth += (long) count * config.character().length() - hidden + "\"\"".length();
        HeapShare.require(growth, "The characters that masking adds");
        return config.character().repeat(count).concat(text.substring(text.offsetByCodePoints(0, hidden)));
    }
}
