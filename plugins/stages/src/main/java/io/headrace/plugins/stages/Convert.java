package io.headrace.plugins.stages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Fields;
import io.headrace.engine.value.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Changes the types of fields. */
public final class Convert extends BuiltIn<Convert.Config> {
    /** The values of {@code epoch}. */
    public enum EpochUnit {
        SECONDS(0),
        MILLISECONDS(3),
        MICROSECONDS(6),
        NANOSECONDS(9);

        /** The unit is ten to the minus this of a second. */
        final int digits;

        EpochUnit(int digits) {
            this.digits = digits;
        }
    }

    /** The config of a {@code convert} stage. */
    public record Config(
            @Setting(
                    doc =
                            "New types by path or pattern: boolean, char, byte, short, integer, long, float, double, decimal, string, byte_array, date, time, datetime or zoned_datetime.")
            Map<FieldPath, FieldType> fields,

            @Setting(
                    doc =
                            "How dates and times are written as text, such as dd.MM.yyyy HH:mm. Left out, they are ISO 8601.",
                    optional = true)
            @Nullable
            String dateFormat,

            @Setting(doc = "The zone of times that name none.", fallback = "UTC")
            ZoneId timeZone,

            @Setting(
                    doc = "Digits after the point in a decimal. A value with more is an error, unless rounding is set.",
                    optional = true,
                    min = "0",
                    max = "1000")
            @Nullable
            Integer scale,

            @Setting(
                    doc =
                            "All the digits of a decimal, with those after the point. Parquet and Avro columns get this size. A value with more is an error.",
                    optional = true,
                    min = "1",
                    max = "38")
            @Nullable
            Integer precision,

            @Setting(
                    doc = "How text writes numbers, months and days, such as de for 1.234,56 and Dezember.",
                    optional = true)
            @Nullable
            Locale locale,

            @Setting(doc = "The unit of numbers that count time from 1970.", optional = true) @Nullable
            EpochUnit epoch,

            @Setting(
                    doc = "How a number is rounded to scale, or to an integer type. Left out, nothing is rounded.",
                    optional = true)
            @Nullable
            RoundingMode rounding,

            @Setting(doc = "New types by present type, for every field of that type. Applied in order, after fields.")
            Map<FieldType, FieldType> types) {
        public Config {
            if (types.isEmpty()) {
                requireFields(fields.keySet());
            }
            if (types.entrySet().stream()
                    .anyMatch(rule -> CONTAINERS.contains(rule.getKey()) || CONTAINERS.contains(rule.getValue()))) {
                throw new IllegalArgumentException(
                        "types cannot convert from or to a map or a list. Remove that entry.");
            }
            fields.forEach((path, type) -> {
                if (CONTAINERS.contains(type)) {
                    throw new IllegalArgumentException(
                            path + " cannot be converted to a map or a list. Build one with an expression.");
                }
            });
            if (precision != null && (scale == null || scale > precision)) {
                throw new IllegalArgumentException(
                        "precision needs a scale that is no larger. Use scale: 0 for whole numbers.");
            }
            var unused = new Times(dateFormat, timeZone, locale, epoch);
        }
    }

    /** Types that cannot be inferred from the JSON or the value, and so are recorded with the field. */
    private static final Set<FieldType> UNSHOWN =
            EnumSet.of(FieldType.CHAR, FieldType.BYTE, FieldType.SHORT, FieldType.LONG, FieldType.FLOAT);

    private static final Set<FieldType> CONTAINERS = EnumSet.of(FieldType.MAP, FieldType.LIST, FieldType.LIST_MAP);

    private static final Set<FieldType> NUMERIC = EnumSet.of(
            FieldType.BYTE,
            FieldType.SHORT,
            FieldType.INTEGER,
            FieldType.LONG,
            FieldType.FLOAT,
            FieldType.DOUBLE,
            FieldType.DECIMAL);

    public Convert() {
        super(
                "convert",
                Config.class,
                "Changes the types of fields. A whole number or decimal that would lose digits is an error, unless rounding is set.");
    }

    @Override
    public Stage create(Config config, Route route) {
        Value value = new Value();
        Times times = new Times(config.dateFormat(), config.timeZone(), config.locale(), config.epoch());
        LocalNumbers local = config.locale() == null ? null : new LocalNumbers(config.locale());
        Function<FieldType, FieldEdit> conversion = type -> (fields, path, place) -> {
            fields.get(path, value);
            try {
                fields.set(path, value.set(value.isNull() ? null : convert(value, type, config, times, local)));
            } catch (Times.DaylightGap gap) {
                throw new RecordFault("CONVERSION_FAILED", place.get() + ": " + gap.getMessage());
            } catch (RecordFault | ArithmeticException | IllegalArgumentException | DateTimeException e) {
                throw new RecordFault(
                        "CONVERSION_FAILED",
                        place.get() + ": "
                                + value.isNot(expected(type, config)
                                                + (local != null && NUMERIC.contains(type)
                                                        ? ", written like " + local.example()
                                                        : ""))
                                        .getMessage()
                                + " Change the stage, or clean the field in an earlier one.");
            }
            if (UNSHOWN.contains(type) || (value.isNull() && type != FieldType.STRING)) {
                fields.setType(path, type);
            }
            if (type == FieldType.DECIMAL && config.precision() != null) {
                fields.setAttribute(path, "precision", config.precision().toString());
                fields.setAttribute(path, "scale", String.valueOf(config.scale()));
            }
        };
        List<Consumer<Fields>> steps = new ArrayList<>();
        config.fields().forEach((pattern, type) -> steps.add(editing(pattern, conversion.apply(type))));
        config.types().forEach((present, type) -> steps.add(editingAll(present, conversion.apply(type))));
        return (record, out) -> {
            times.receivedAt(record.receivedAt().micros());
            steps.forEach(step -> step.accept(record.fields()));
            out.emit(record);
        };
    }

    /** Applies an edit to each field of one type. */
    private static Consumer<Fields> editingAll(FieldType type, FieldEdit edit) {
        Fields single = new Fields();
        return fields -> {
            FieldTree tree = new FieldTree(fields);
            for (FieldNode field : tree.all(each -> each.type() == type)) {
                single.load().append("null");
                tree.copy(field, single, FieldPath.ROOT);
                if (field.isNull()) {
                    single.dropType(FieldPath.ROOT); // Or a null would keep its type when it becomes a string.
                }
                edit.apply(single, FieldPath.ROOT, () -> field.path().toString());
                field.become(single);
            }
            tree.store();
        };
    }

    private static @Nullable Object convert(
            Value value, FieldType type, Config config, Times times, @Nullable LocalNumbers local) {
        if (type == FieldType.STRING) {
            return !value.isContainer() && value.object() instanceof Temporal
                    ? times.format(value)
                    : value.stringAsWritten();
        }
        String text = value.stringAsWritten().strip();
        if (value.isContainer() || text.isEmpty()) {
            return value.isContainer() ? value.decimal() : null; // A container throws. Empty text is null.
        }
        boolean isText = (local != null || config.epoch() != null)
                && NUMERIC.contains(type)
                && value.kind() == Value.Kind.TEXT
                && !(value.object() instanceof Temporal);
        if (isText && config.epoch() != null && times.looksLikeOne(text)) {
            value.set(times.read(value).toInstant());
        } else if (isText && local != null) {
            text = local.plain(text);
        }
        Value number = new Value()
                .set(
                        value.object() instanceof Temporal
                                ? times.toNumber(
                                        requireNonNull(value.instant()),
                                        type == FieldType.DECIMAL || type == FieldType.DOUBLE)
                                : value.kind() == Value.Kind.BOOLEAN ? (Object) (value.bool() ? 1 : 0) : text);

        return switch (type) {
            case BOOLEAN -> bool(text);
            case CHAR -> Optional.of(text).filter(one -> one.length() == 1).orElseThrow(IllegalArgumentException::new);
            case BYTE -> Integer.valueOf(whole(number, config).byteValueExact());
            case SHORT -> Integer.valueOf(whole(number, config).shortValueExact());
            case FLOAT -> Double.valueOf(NumberOutput.toString((float) number.fraction(), true));
            case INTEGER -> Integer.valueOf(whole(number, config).intValueExact());
            case LONG -> Long.valueOf(whole(number, config).longValueExact());
            case DOUBLE -> Double.valueOf(number.fraction());
            case DECIMAL -> decimal(number.decimal(), config);
            case BYTE_ARRAY ->
                value.object() instanceof byte[] bytes ? bytes : value.string().getBytes(UTF_8);
            case DATE -> times.read(value).toLocalDate();
            case TIME -> times.read(value).toLocalTime();
            case DATETIME -> times.read(value).toInstant();
            default -> times.read(value);
        };
    }

    private static BigDecimal whole(Value number, Config config) {
        return config.rounding() == null ? number.decimal() : number.decimal().setScale(0, config.rounding());
    }

    private static BigDecimal decimal(BigDecimal number, Config config) {
        BigDecimal scaled = config.scale() == null
                ? number
                : number.setScale(config.scale(), requireNonNullElse(config.rounding(), RoundingMode.UNNECESSARY));
        if (config.precision() != null && scaled.precision() > config.precision()) {
            throw new ArithmeticException();
        }
        return scaled;
    }

    private static String expected(FieldType type, Config config) {
        return switch (type) {
            case BOOLEAN -> "true, false, yes, no, 1 or 0";
            case CHAR -> "one character";
            case FLOAT -> "a number";
            case BYTE, SHORT, INTEGER, LONG ->
                "a whole number that fits "
                        + (type == FieldType.BYTE
                                ? 8
                                : type == FieldType.SHORT ? 16 : type == FieldType.INTEGER ? 32 : 64)
                        + " bits";
            case DOUBLE, DECIMAL ->
                type == FieldType.DOUBLE || config.scale() == null
                        ? "a number"
                        : "a number with at most " + config.scale() + " digits after the point"
                                + (config.precision() == null
                                        ? ""
                                        : " and " + (config.precision() - config.scale()) + " before it");
            case DATE, TIME, DATETIME, ZONED_DATETIME ->
                config.epoch() != null
                        ? "a time, or " + config.epoch().name().toLowerCase(Locale.ROOT) + " since 1970"
                        : config.dateFormat() != null
                                ? "a time like " + config.dateFormat()
                                : "ISO 8601 or milliseconds since 1970, and there is no dateFormat or epoch";
            default -> "a single value";
        };
    }

    private static Boolean bool(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "1" -> true;
            case "false", "no", "0" -> false;
            default -> throw new IllegalArgumentException(text);
        };
    }
}
