package io.headrace.plugins.salesforce;

import io.headrace.engine.format.Item;
import io.headrace.engine.value.FieldType;
import io.headrace.kit.json.JsonSpan;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoField;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A field of an object, as the org describes it.
 *
 * @param name the field's name, after the relationships that lead to it, as in {@code Account.Name}
 * @param type Salesforce's word for the type
 * @param attributes the {@code salesforce.*} field attributes
 */
record Column(String name, String type, int precision, int scale, Map<String, String> attributes) {
    private static final Set<String> TEXTS = Set.of(
            "combobox",
            "email",
            "encryptedstring",
            "id",
            "multipicklist",
            "phone",
            "picklist",
            "reference",
            "string",
            "textarea",
            "time",
            "url");

    static Column of(String name, JsonSpan described) {
        String type = described.get("type").text();
        List<String> sizes = switch (type) {
            case "currency", "double", "percent" -> List.of("precision", "scale");
            case "int" -> List.of("digits");
            default -> TEXTS.contains(type) ? List.of("length") : List.of();
        };
        Map<String, String> attributes = new LinkedHashMap<>();
        attributes.put("salesforce.salesforceType", type);
        sizes.forEach(
                size -> attributes.put("salesforce." + size, described.get(size).text()));
        return new Column(name, type, whole(described.get("precision")), whole(described.get("scale")), attributes);
    }

    /** The REST API writes an offset as {@code +0000}, and the Bulk API as {@code Z}. */
    static Instant moment(String text) {
        return OffsetDateTime.parse(text.replaceFirst("([+-]\\d\\d)(\\d\\d)$", "$1:$2"))
                .toInstant();
    }

    /** Whether a value is one plain cell. The Bulk API refuses the other fields. */
    boolean isScalar() {
        return !Set.of("address", "location", "base64", "complexvalue").contains(type);
    }

    FieldType fieldType() {
        return switch (type) {
            case "boolean" -> FieldType.BOOLEAN;
            case "int" -> FieldType.INTEGER;
            case "long" -> FieldType.LONG;
            case "currency", "double", "percent" -> FieldType.DECIMAL;
            case "date" -> FieldType.DATE;
            case "time" -> FieldType.TIME;
            case "datetime" -> FieldType.DATETIME;
            default -> FieldType.STRING;
        };
    }

    /** Appends the value as the item's current field. A value that does not fit the type stays as it came. */
    void write(JsonSpan value, boolean withAttributes, Item item) {
        if (value.isNull()) {
            item.putNull(fieldType());
        } else if (value.isMap() || value.isList() || !writeTyped(value, item)) {
            value.write(item.value);
        }
        if (withAttributes) {
            attributes.forEach(item::fieldAttribute);
        }
    }

    /** A bulk job gives every value as text, and a change event gives dates and times as milliseconds. */
    private boolean writeTyped(JsonSpan value, Item item) {
        String text = value.text();
        try {
            switch (fieldType()) {
                case BOOLEAN -> {
                    if (!text.equals("true") && !text.equals("false")) {
                        return false;
                    }
                    item.value.append(text);
                }
                case INTEGER, LONG -> item.putWhole(new BigDecimal(text).longValueExact(), fieldType());
                case DECIMAL -> {
                    BigDecimal number = new BigDecimal(text).stripTrailingZeros();
                    item.putDecimal(number.setScale(Math.max(scale, number.scale())), precision);
                }
                case DATE ->
                    item.putDate(
                            value.isNumber()
                                    ? Math.floorDiv(
                                            Long.parseLong(text),
                                            Duration.ofDays(1).toMillis())
                                    : LocalDate.parse(text).toEpochDay());
                case TIME ->
                    item.putTime(
                            value.isNumber()
                                    ? Long.parseLong(text)
                                    : LocalTime.parse(text.replace("Z", "")).getLong(ChronoField.MILLI_OF_DAY),
                            1000);
                case DATETIME ->
                    item.putMoment(value.isNumber() ? Instant.ofEpochMilli(Long.parseLong(text)) : moment(text));
                default -> {
                    return false;
                }
            }
            return true;
        } catch (NumberFormatException | ArithmeticException | DateTimeException unfit) {
            return false;
        }
    }

    private static int whole(JsonSpan number) {
        return number.isNumber() ? Integer.parseInt(number.text()) : 0;
    }
}
