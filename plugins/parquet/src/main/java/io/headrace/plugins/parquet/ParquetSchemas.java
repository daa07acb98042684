package io.headrace.plugins.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.value.FieldType;
import io.headrace.kit.schema.SchemaOptions;
import io.headrace.kit.schema.Shape;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.TypeUtil;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** Makes Parquet schemas from shapes, and converts them to and from their {@code message} text. */
final class ParquetSchemas {
    /** Starts a key in a file's metadata that gives a column a type that Parquet lacks. */
    static final String TYPE = "headrace.type:";

    /** The only column of records that have no fields to make columns of. */
    static final String WHOLE_RECORD = "json";

    /** The text has no quoting, so these are written in names as in a URL. */
    private static final Pattern SPECIAL = Pattern.compile("[\\s,;{}()=%]|^$");

    private static final Pattern ESCAPED = Pattern.compile("%([0-7][0-9A-F])");
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private final Map<String, String> hints;
    private final boolean nullable;

    private ParquetSchemas(boolean nullable, Map<String, String> hints) {
        this.nullable = nullable;
        this.hints = hints;
    }

    /** {@code hints} receives the file metadata that goes with the schema. */
    static MessageType of(Shape shape, SchemaOptions options, Map<String, String> hints) {
        String name = options.namespace().isEmpty() ? options.name() : options.namespace() + "." + options.name();
        return shape.type() == FieldType.MAP
                ? new MessageType(name, new ParquetSchemas(options.nullable(), hints).fields(shape, ""))
                : new MessageType(
                        name,
                        Types.required(PrimitiveTypeName.BINARY)
                                .as(LogicalTypeAnnotation.stringType())
                                .named(WHOLE_RECORD));
    }

    static String text(MessageType schema) {
        return renamed(schema, ParquetSchemas::escape).toString();
    }

    /** An empty name is written as {@code %00}. */
    private static String escape(String name) {
        return SPECIAL.matcher(name)
                .replaceAll(found -> found.group().isEmpty()
                        ? "%00"
                        : "%" + HEX.formatHex(found.group().getBytes(UTF_8)));
    }

    private static String unescape(String name) {
        return ESCAPED.matcher(name)
                .replaceAll(found -> found.group(1).equals("00")
                        ? ""
                        : Matcher.quoteReplacement(Character.toString(HexFormat.fromHexDigits(found.group(1)))));
    }

    /** Throws an {@link IllegalArgumentException} for a bad schema. */
    static MessageType parse(String text) {
        try {
            MessageType written = MessageTypeParser.parseMessageType(text.replace("\r", ""));
            MessageType schema = (MessageType) renamed(written, ParquetSchemas::unescape);
            TypeUtil.checkValidWriteSchema(schema);
            return schema;
        } catch (RuntimeException e) {
            throw new IllegalArgumentException(
                    "this is not a Parquet schema: "
                            + String.valueOf(e.getMessage()).lines().findFirst().orElse("")
                            + ". Write it like: message m { optional int64 id; optional binary name (STRING); }",
                    e);
        }
    }

    private List<Type> fields(Shape shape, String path) {
        return IntStream.range(0, shape.keys().size())
                .mapToObj(i -> type(shape.child(i), shape.keys().get(i), path))
                .toList();
    }

    private Type type(Shape shape, String name, String parent) {
        Type.Repetition repetition = nullable || shape.sawNull() ? Type.Repetition.OPTIONAL : Type.Repetition.REQUIRED;
        String path = parent + "/" + name;
        if (shape.type() == FieldType.MAP) {
            return new GroupType(repetition, name, fields(shape, path));
        }
        if (shape.type() == FieldType.LIST) {
            return Types.buildGroup(repetition)
                    .as(LogicalTypeAnnotation.listType())
                    .addField(new GroupType(
                            Type.Repetition.REPEATED, "list", type(shape.child(0), "element", path + "/list")))
                    .named(name);
        }
        if (shape.type() == FieldType.CHAR || shape.type() == FieldType.ZONED_DATETIME) {
            hints.put(TYPE + path, shape.type().name());
        }
        return Types.primitive(physical(shape), repetition)
                .length(shape.type() == FieldType.DECIMAL && shape.precision() > 18 ? 16 : 0)
                .as(logical(shape))
                .named(name);
    }

    private static PrimitiveTypeName physical(Shape shape) {
        return switch (shape.type()) {
            case BOOLEAN -> PrimitiveTypeName.BOOLEAN;
            case BYTE, SHORT, INTEGER, DATE -> PrimitiveTypeName.INT32;
            case LONG, DATETIME -> PrimitiveTypeName.INT64;
            case TIME -> shape.perSecond() == 1000 ? PrimitiveTypeName.INT32 : PrimitiveTypeName.INT64;
            case FLOAT -> PrimitiveTypeName.FLOAT;
            case DOUBLE -> PrimitiveTypeName.DOUBLE;
            case DECIMAL ->
                shape.precision() <= 9
                        ? PrimitiveTypeName.INT32
                        : shape.precision() <= 18 ? PrimitiveTypeName.INT64 : PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
            default -> PrimitiveTypeName.BINARY;
        };
    }

    private static @Nullable LogicalTypeAnnotation logical(Shape shape) {
        TimeUnit unit = shape.perSecond() == 1000
                ? TimeUnit.MILLIS
                : shape.perSecond() == 1_000_000 ? TimeUnit.MICROS : TimeUnit.NANOS;
        return switch (shape.type()) {
            case BYTE -> LogicalTypeAnnotation.intType(8, true);
            case SHORT -> LogicalTypeAnnotation.intType(16, true);
            case DECIMAL -> LogicalTypeAnnotation.decimalType(shape.scale(), shape.precision());
            case STRING, CHAR, ZONED_DATETIME -> LogicalTypeAnnotation.stringType();
            case DATE -> LogicalTypeAnnotation.dateType();
            case TIME -> LogicalTypeAnnotation.timeType(false, unit);
            case DATETIME -> LogicalTypeAnnotation.timestampType(!shape.isLocal(), unit);
            default -> null;
        };
    }

    private static Type renamed(Type type, UnaryOperator<String> renaming) {
        List<Type> fields = type.isPrimitive()
                ? List.of()
                : type.asGroupType().getFields().stream()
                        .map(field -> renamed(field, renaming))
                        .toList();
        if (fields.stream().map(Type::getName).distinct().count() < fields.size()) {
            throw new IllegalArgumentException("two fields of " + type.getName() + " have one name");
        }
        String name = renaming.apply(type.getName());
        if (type instanceof MessageType) {
            return new MessageType(name, fields);
        }
        Type copy = type.isPrimitive()
                ? Types.primitive(type.asPrimitiveType().getPrimitiveTypeName(), type.getRepetition())
                        .length(type.asPrimitiveType().getTypeLength())
                        .as(type.getLogicalTypeAnnotation())
                        .named(name)
                : Types.buildGroup(type.getRepetition())
                        .as(type.getLogicalTypeAnnotation())
                        .addFields(fields.toArray(Type[]::new))
                        .named(name);
        return type.getId() == null ? copy : copy.withId(type.getId().intValue());
    }
}
