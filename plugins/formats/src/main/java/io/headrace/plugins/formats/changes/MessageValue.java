package io.headrace.plugins.formats.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.format.Item;
import io.headrace.engine.value.Document;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Trees;
import io.headrace.engine.value.Value;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.json.JsonSpan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One value of a message, with its digits and types as they came. A member that is not there is {@link #MISSING}. */
final class MessageValue extends JsonSpan {
    private static final NavigableMap<String, Map<String, String>> NO_NOTES = Collections.emptyNavigableMap();

    static final MessageValue MISSING = parse("null");
    static final MessageValue NULL = parse("null");
    private static final String TYPE = "";

    private final NavigableMap<String, Map<String, String>> notes;
    private final Budget budget;
    private final String path;
    private @Nullable Map<String, MessageValue> members;

    private MessageValue(
            byte[] json,
            int start,
            int end,
            NavigableMap<String, Map<String, String>> notes,
            String path,
            Budget budget) {
        super(json, start, end);
        this.budget = budget;
        this.notes = notes;
        this.path = path;
    }

    static MessageValue of(Fields fields) {
        byte[] bytes = Arrays.copyOf(fields.json().array(), fields.json().length());
        return new MessageValue(bytes, 0, bytes.length, new TreeMap<>(fields.notes()), "", new Budget());
    }

    static MessageValue parse(String json) {
        byte[] bytes = json.getBytes(UTF_8);
        return new MessageValue(bytes, 0, bytes.length, NO_NOTES, "", new Budget());
    }

    static MessageValue ofText(String text) {
        return parse(JsonText.quote(text, new TextBuffer()).toString());
    }

    static MessageValue ofRow(Map<String, MessageValue> row) {
        return parse(json(row).toString());
    }

    static TextBuffer json(Map<String, MessageValue> row) {
        TextBuffer out = new TextBuffer().append('{');
        row.forEach((name, value) ->
                value.append(JsonText.quote(name, Trees.separate(out, 1)).append(':')));
        return out.append('}');
    }

    MessageValue typed(FieldType type) {
        return noted(Map.of("", Map.of(TYPE, type.name())));
    }

    /** The same value with these notes, by path. */
    MessageValue noted(Map<String, Map<String, String>> newNotes) {
        return new MessageValue(json, start, end, new TreeMap<>(newNotes), "", budget);
    }

    @SuppressWarnings("ReferenceEquality") // Only its identity tells MISSING from a JSON null.
    boolean exists() {
        return this != MISSING;
    }

    /** {@link #MISSING} in place of a null or an empty string, and otherwise this value. */
    MessageValue unlessEmpty() {
        return text().isEmpty() ? MISSING : this;
    }

    boolean isWhole() {
        return !isText() && value().kind() == Value.Kind.WHOLE;
    }

    @Override
    public MessageValue get(String key) {
        return members().getOrDefault(key, MISSING);
    }

    /** The first of these members that is not null. */
    MessageValue first(String... keys) {
        return Stream.of(keys)
                .map(this::get)
                .filter(member -> !member.isNull())
                .findFirst()
                .orElse(MISSING);
    }

    MessageValue at(FieldPath field) {
        Fields fields = new Fields();
        append(fields.load());
        Document document = fields.document();
        return document.find(field)
                ? new MessageValue(json, start + document.start(), start + document.end(), NO_NOTES, "", budget)
                : MISSING;
    }

    /** A map's members, and none for anything else. */
    Map<String, MessageValue> members() {
        if (members == null) {
            Map<String, MessageValue> found = new LinkedHashMap<>();
            for (Members each = new Members().wrap(json, start); isMap() && each.next(); ) {
                String key = each.key();
                budget.spend(Budget.MEMBER_BYTES + (long) path.length());
                found.put(key, child(each, notes.isEmpty() ? "" : FieldPath.stepTo(key)));
            }
            members = found;
        }
        return members;
    }

    /** A copy of the members to edit, or null if it is no map. */
    @Nullable
    Map<String, MessageValue> row() {
        return isMap() ? new LinkedHashMap<>(members()) : null;
    }

    /** A list's elements, and none for anything else. */
    List<MessageValue> elements() {
        List<MessageValue> elements = new ArrayList<>();
        for (Members each = new Members().wrap(json, start); isList() && each.next(); ) {
            budget.spend(Budget.ELEMENT_BYTES + (long) path.length());
            elements.add(child(each, notes.isEmpty() ? "" : "[" + elements.size() + "]"));
        }
        return elements;
    }

    /** The element of a list that has just one, and otherwise this value. */
    MessageValue soleElement() {
        Members each = new Members().wrap(json, start);
        MessageValue first = isList() && each.next() ? child(each, "") : null;
        return first == null || each.next() ? this : first;
    }

    /** Counts one of the many changes that this message holds against the message's share of the heap. */
    Change holding(Change change) {
        budget.spend(change.heapBytes());
        return change;
    }

    List<String> texts() {
        return elements().stream().map(MessageValue::text).toList();
    }

    TextBuffer append(TextBuffer out) {
        return out.append(json, start, end);
    }

    /** Gives the item's current field the notes on this value and on all within it. */
    void note(Item item) {
        if (notes.isEmpty()) {
            return;
        }
        notes.getOrDefault(path, Map.of()).forEach(item::fieldAttribute);
        int mark = item.mark();
        forEachNoted(member -> {
            item.enter(mark, member.path.substring(path.length()).getBytes(UTF_8));
            member.note(item);
        });
        item.leave(mark);
    }

    /** Throws an {@link IllegalArgumentException} if this value, or one nested in it, is not of its noted type. */
    void requireNotedTypes(int depth) {
        String noted = notes.getOrDefault(path, Map.of()).get(TYPE);
        if (noted != null) {
            FieldType type = FieldType.valueOf(noted);
            boolean needsText = type.compareTo(FieldType.STRING) >= 0 && type.compareTo(FieldType.MAP) < 0;
            if (isText() ? !type.holds(text()) : needsText && !isNull()) {
                throw new IllegalArgumentException("its field " + (path.isEmpty() ? "/" : path) + " is no " + type);
            }
        }
        if (depth > JsonCursor.MAX_DEPTH) {
            throw new IllegalArgumentException("it has a typed field deeper than " + JsonCursor.MAX_DEPTH + " levels");
        }
        forEachNoted(member -> member.requireNotedTypes(depth + 1));
    }

    /** Visits the members or elements that have notes on or within them. None is retained, so a list may be of any length. */
    private void forEachNoted(Consumer<MessageValue> visitor) {
        String below = isMap() || isList() ? notes.higherKey(path) : null;
        if (below == null || !below.startsWith(path)) {
            return;
        }
        Members each = new Members().wrap(json, start);
        for (int index = 0; each.next(); index++) {
            MessageValue member = child(each, isMap() ? FieldPath.stepTo(each.key()) : "[" + index + "]");
            String noted = notes.ceilingKey(member.path);
            if (noted != null && noted.startsWith(member.path)) {
                visitor.accept(member);
            }
        }
    }

    private MessageValue child(Members member, String step) {
        return new MessageValue(json, member.valueStart(), member.valueEnd(), notes, path + step, budget);
    }
}
