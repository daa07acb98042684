package io.headrace.plugins.parquet;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Item;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.JsonText;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.format.Records;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Turns the calls with which Parquet assembles a row into an item's JSON. A null gives no call, so each group writes a null for every field that got none. */
final class Assembly extends RecordMaterializer<Item> {
    Item item = new Item();

    private final Map<String, String> metadata;
    private final boolean unionIndexes;
    private final Limits limits;
    private final GroupConverter root;

    Assembly(MessageType schema, Map<String, String> metadata, boolean unionIndexes, Limits limits) {
        this.metadata = metadata;
        this.unionIndexes = unionIndexes;
        this.limits = limits;
        if (schema.getPaths().stream().anyMatch(path -> path.length > limits.nesting())) {
            throw new HeadraceException(
                    ErrorCode.JSON_TOO_DEEP,
                    "The columns are nested deeper than limits.nesting (" + limits.nesting() + "). Flatten them.");
        }
        this.root = new Struct(schema, "", "", () -> item);
    }

    @Override
    public Item getCurrentRecord() {
        return item;
    }

    @Override
    public GroupConverter getRootConverter() {
        return root;
    }

    private Converter converter(Type type, String parent, @Nullable String fieldPath, Runnable before) {
        return converter(type, type.isRepetition(Type.Repetition.OPTIONAL), parent, fieldPath, before);
    }

    /** {@code before} is run before each of the type's values. {@code fieldPath} is null within a list or map, where it varies. */
    private Converter converter(
            Type type, boolean isOptional, String parent, @Nullable String fieldPath, Runnable before) {
        String path = parent + "/" + type.getName();
        boolean isUnion = !type.isPrimitive() && Nesting.of(type.asGroupType()) == Nesting.UNION;
        // As Avro sees it, an optional field is a union of null and its type.
        boolean hasIndex = unionIndexes && !isUnion && isOptional;
        byte[] index = fieldPath == null ? null : Item.unionIndexAt(fieldPath, 1);
        Supplier<Item> next = () -> {
            before.run();
            if (hasIndex && index != null) {
                item.unionIndex(index);
            } else if (hasIndex) {
                item.unionIndex(1);
            }
            return item;
        };
        if (type.isPrimitive()) {
            return new Leaf(type.asPrimitiveType(), typeOf(type, parent), next);
        }
        GroupType group = type.asGroupType();
        return switch (Nesting.of(group)) {
            case STRUCT -> new Struct(group, path, fieldPath, next);
            case LIST, OLD_LIST, MAP -> new Repeating(group, path, next);
            case UNION -> new UnionGroup(group, path, next, isOptional ? 1 : 0);
        };
    }

    private FieldType typeOf(Type type, String parent) {
        if (!type.isPrimitive()) {
            return switch (Nesting.of(type.asGroupType())) {
                case UNION -> FieldType.STRING;
                case LIST, OLD_LIST -> FieldType.LIST;
                case STRUCT, MAP -> FieldType.MAP;
            };
        }
        FieldType own = Leaf.typeOf(type.asPrimitiveType());
        String hint = metadata.getOrDefault(ParquetSchemas.TYPE + parent + "/" + type.getName(), "");
        return own == FieldType.STRING && hint.matches("CHAR|ZONED_DATETIME") ? FieldType.valueOf(hint) : own;
    }

    private void putNull(FieldType type, boolean isLocal) {
        if (unionIndexes) {
            item.unionIndex(0);
        }
        if (isLocal) {
            item.putLocalNull();
        } else {
            item.putNull(type);
        }
    }

    private void nextElement(int mark, int index) {
        if (item.size() > 2L * limits.maxRequestBytes()) {
            throw Records.tooLarge("A row", limits);
        }
        if (index > 0) {
            item.value.append(',');
        }
        item.enter(mark, index);
    }

    private abstract static class Group extends GroupConverter {
        final Converter[] children;

        /** Gives the item, ready for the group's value. */
        final Supplier<Item> next;

        Group(GroupType type, Supplier<Item> next) {
            this.children = new Converter[type.getFieldCount()];
            this.next = next;
        }

        @Override
        public final Converter getConverter(int field) {
            return children[field];
        }
    }

    private final class Struct extends Group {
        private final byte[][] openings = new byte[children.length][];
        private final byte[][] steps = new byte[children.length][];
        private final boolean[] repeats = new boolean[children.length];
        private final FieldType[] types = new FieldType[children.length];
        private final boolean[] isLocal = new boolean[children.length];
        private int mark;
        private int fieldMark;
        private int current;
        private int elements;

        Struct(GroupType group, String path, @Nullable String fieldPath, Supplier<Item> next) {
            super(group, next);
            for (int i = 0; i < children.length; i++) {
                int field = i;
                Type type = group.getType(i);
                String key = type.getName();
                openings[i] = Item.opening(key, i);
                steps[i] = Item.step(key);
                repeats[i] = type.isRepetition(Type.Repetition.REPEATED);
                types[i] = typeOf(type, path);
                isLocal[i] = Leaf.isLocal(type);
                String childPath = fieldPath == null || repeats[i] ? null : fieldPath + FieldPath.stepTo(key);
                children[i] = converter(type, path, childPath, () -> reach(field));
            }
        }

        @Override
        public void start() {
            next.get().value.append('{');
            mark = item.mark();
            current = -1;
        }

        @Override
        public void end() {
            passTo(children.length);
            item.leave(mark);
            item.value.append('}');
        }

        private void reach(int field) {
            if (field != current) {
                passTo(field);
                open(field);
            }
            if (repeats[field]) {
                nextElement(fieldMark, elements++);
            }
        }

        private void passTo(int field) {
            if (current >= 0 && repeats[current]) {
                item.value.append(']');
            }
            while (current + 1 < field) {
                open(current + 1);
                if (repeats[current]) {
                    item.value.append(']');
                } else {
                    putNull(types[current], isLocal[current]);
                }
            }
        }

        private void open(int field) {
            current = field;
            item.value.append(openings[field], 0, openings[field].length);
            item.enter(mark, steps[field]);
            if (repeats[field]) {
                item.value.append('[');
                fieldMark = item.mark();
                elements = 0;
            }
        }
    }

    /** A list or a map. */
    private final class Repeating extends Group {
        private final boolean isMap;
        private int mark;
        private int elements;

        Repeating(GroupType type, String path, Supplier<Item> next) {
            super(type, next);
            isMap = Nesting.of(type) == Nesting.MAP;
            children[0] = Nesting.of(type) == Nesting.OLD_LIST
                    ? converter(type.getType(0), path, null, this::element)
                    : new RepeatedGroup(type.getType(0).asGroupType(), path + "/" + type.getFieldName(0), this);
        }

        /** Gives the item, ready for one more element or entry. */
        private Item element() {
            nextElement(mark, elements++);
            return item;
        }

        @Override
        public void start() {
            next.get().value.append(isMap ? '{' : '[');
            mark = item.mark();
            elements = 0;
        }

        @Override
        public void end() {
            item.leave(mark);
            item.value.append(isMap ? '}' : ']');
        }
    }

    /** The repeated group of a list, with an element, or of a map, with a key and perhaps a value. */
    private final class RepeatedGroup extends Group {
        private final Repeating owner;
        private final FieldType valueType;
        private final boolean isLocal;
        private int keyStart;
        private int notesBeforeKey;
        private boolean hasValue;

        RepeatedGroup(GroupType type, String path, Repeating owner) {
            super(type, owner::element);
            this.owner = owner;
            this.isLocal = Leaf.isLocal(type.getType(children.length - 1));
            this.valueType = typeOf(type.getType(children.length - 1), path);
            for (int i = 0; i < children.length; i++) {
                children[i] =
                        converter(type.getType(i), path, null, owner.isMap && i == 0 ? () -> {} : this::reachValue);
            }
        }

        @Override
        public void start() {
            keyStart = next.get().value.length();
            notesBeforeKey = item.own().length();
            hasValue = false;
        }

        @Override
        public void end() {
            if (!hasValue) {
                reachValue();
                putNull(valueType, isLocal);
            }
        }

        /** A key that is not a string becomes one, of its JSON. */
        private void reachValue() {
            if (owner.isMap && !hasValue) {
                TextBuffer out = item.value;
                String key = out.length() == keyStart
                        ? "null"
                        : new Value()
                                .setJson(out.array(), keyStart, out.length())
                                .stringAsWritten();
                JsonText.quote(key, out.truncate(keyStart)).append(':');
                item.dropNotesAfter(notesBeforeKey);
                item.enter(owner.mark, Item.step(key));
            }
            hasValue = true;
        }
    }

    private final class UnionGroup extends Group {
        private int start;

        UnionGroup(GroupType type, String path, Supplier<Item> next, int firstIndex) {
            super(type, next);
            for (int i = 0; i < children.length; i++) {
                int index = firstIndex + i;
                children[i] = converter(type.getType(i), false, path, null, () -> {
                    if (item.value.length() > start) {
                        throw new HeadraceException(
                                ErrorCode.PARQUET_INVALID,
                                path + " is named like a union, and has two members set. Rename its fields.");
                    }
                    if (unionIndexes) {
                        item.unionIndex(index);
                    }
                });
            }
        }

        @Override
        public void start() {
            start = next.get().value.length();
        }

        @Override
        public void end() {
            if (item.value.length() == start) {
                putNull(FieldType.STRING, false);
            }
        }
    }
}
