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
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Turns the calls with which Parquet assembles a row into an item's JSON. A null gives no call, so each group fills in what it did not hear of. */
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
        this.root = new Struct(schema, "", "", () -> {});
    }

    @Override
    public Item getCurrentRecord() {
        return item;
    }

    @Override
    public GroupConverter getRootConverter() {
        return root;
    }

    private Converter converter(Type type, String parent, Runnable before) {
        return converter(type, parent, null, before);
    }

    /** {@code before} is run before each of the type's values. {@code fieldPath} is null within a list or map, where it varies. */
    private Converter converter(Type type, String parent, @Nullable String fieldPath, Runnable before) {
        String path = parent + "/" + type.getName();
        boolean isUnion = !type.isPrimitive() && Nesting.of(type.asGroupType()) == Nesting.UNION;
        // As Avro sees it, an optional field is a union of null and its type.
        boolean hasIndex = unionIndexes && !isUnion && type.isRepetition(Type.Repetition.OPTIONAL);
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
        Runnable begin = () -> {
            var unused = next.get();
        };
        GroupType group = type.asGroupType();
        return switch (Nesting.of(group)) {
            case STRUCT -> new Struct(group, path, fieldPath, begin);
            case LIST, OLD_LIST, MAP -> new Repeating(group, path, begin);
            case UNION -> new UnionGroup(group, path, begin, type.isRepetition(Type.Repetition.OPTIONAL) ? 1 : 0);
        };
    }

    private FieldType typeOf(Type type, String parent) {
        if (!type.isPrimitive()) {
            Nesting nesting = Nesting.of(type.asGroupType());
            return nesting == Nesting.UNION
                    ? FieldType.STRING
                    : nesting == Nesting.LIST || nesting == Nesting.OLD_LIST ? FieldType.LIST : FieldType.MAP;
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
        final Runnable before;

        Group(GroupType type, Runnable before) {
            this.children = new Converter[type.getFieldCount()];
            this.before = before;
        }

        @Override
        public final Converter getConverter(int field) {
            return children[field];
        }
    }

    private final class Struct extends Group {
        private final byte[][] openings;
        private final byte[][] steps;
        private final boolean[] repeats;
        private final FieldType[] types;
        private final boolean[] isLocal;
        private int mark;
        private int fieldMark;
        private int current;
        private int elements;

        Struct(GroupType type, String path, @Nullable String fieldPath, Runnable before) {
            super(type, before);
            openings = new byte[children.length][];
            steps = new byte[children.length][];
            repeats = new boolean[children.length];
            types = new FieldType[children.length];
            isLocal = new boolean[children.length];
            for (int i = 0; i < children.length; i++) {
                int field = i;
                openings[i] = Item.opening(type.getFieldName(i), i);
                steps[i] = Item.step(type.getFieldName(i));
                repeats[i] = type.getType(i).isRepetition(Type.Repetition.REPEATED);
                types[i] = typeOf(type.getType(i), path);
                isLocal[i] = Leaf.isLocal(type.getType(i));
                children[i] = converter(
                        type.getType(i),
                        path,
                        fieldPath == null || repeats[i] ? null : fieldPath + FieldPath.stepTo(type.getFieldName(i)),
                        () -> reach(field));
            }
        }

        @Override
        public void start() {
            before.run();
            item.value.append('{');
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

        Repeating(GroupType type, String path, Runnable before) {
            super(type, before);
            Nesting nesting = Nesting.of(type);
            Runnable next = () -> nextElement(mark, elements++);
            isMap = nesting == Nesting.MAP;
            children[0] = nesting == Nesting.OLD_LIST
                    ? converter(type.getType(0), path, next)
                    : new RepeatedGroup(
                            type.getType(0).asGroupType(),
                            path + "/" + type.getFieldName(0),
                            next,
                            isMap ? () -> mark : null);
        }

        @Override
        public void start() {
            before.run();
            item.value.append(isMap ? '{' : '[');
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
        private final @Nullable IntSupplier markOfMap;
        private final FieldType valueType;
        private final boolean isLocal;
        private int keyStart;
        private int notesBeforeKey;
        private boolean hasValue;

        RepeatedGroup(GroupType type, String path, Runnable before, @Nullable IntSupplier markOfMap) {
            super(type, before);
            this.markOfMap = markOfMap;
            this.isLocal = Leaf.isLocal(type.getType(children.length - 1));
            this.valueType = typeOf(type.getType(children.length - 1), path);
            for (int i = 0; i < children.length; i++) {
                children[i] =
                        converter(type.getType(i), path, markOfMap != null && i == 0 ? () -> {} : this::reachValue);
            }
        }

        @Override
        public void start() {
            before.run();
            keyStart = item.value.length();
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
            if (markOfMap != null && !hasValue) {
                TextBuffer out = item.value;
                String key = out.length() == keyStart
                        ? "null"
                        : new Value()
                                .setJson(out.array(), keyStart, out.length())
                                .stringAsWritten();
                JsonText.quote(key, out.truncate(keyStart)).append(':');
                item.dropNotesAfter(notesBeforeKey);
                item.enter(markOfMap.getAsInt(), Item.step(key));
            }
            hasValue = true;
        }
    }

    private final class UnionGroup extends Group {
        private int start;

        UnionGroup(GroupType type, String path, Runnable before, int firstIndex) {
            super(type, before);
            for (int i = 0; i < children.length; i++) {
                int index = firstIndex + i;
                children[i] = converter(ParquetSchemas.required(type.getType(i)), path, () -> {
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
            before.run();
            start = item.value.length();
        }

        @Override
        public void end() {
            if (item.value.length() == start) {
                putNull(FieldType.STRING, false);
            }
        }
    }
}
