package io.headrace.plugins.jdbc.query;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Trees;
import io.headrace.kit.table.Vendor;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A column's value in the last row that was stored, as its field's type and text. */
record Offset(FieldType type, String text) {
    /** What a config's text stands for. */
    static Offset guess(String text) {
        String iso = text.replace(' ', 'T');
        return text.matches("-?\\d+(\\.\\d+)?")
                ? new Offset(FieldType.DECIMAL, text)
                : Stream.of(FieldType.DATE, FieldType.ZONED_DATETIME, FieldType.DATETIME)
                        .filter(type -> type.holds(iso))
                        .findFirst()
                        .map(type -> new Offset(type, iso))
                        .orElse(new Offset(FieldType.STRING, text));
    }

    static List<Offset> read(StoredDocument position) {
        return position.objects("offsets").stream()
                .map(each -> new Offset(FieldType.valueOf(each.text("type")), each.text("text")))
                .toList();
    }

    static Map<String, Object> position(List<String> columns, List<Offset> offsets) {
        return Documents.object(
                "columns",
                columns,
                "offsets",
                offsets.stream()
                        .map(each -> Documents.object("type", each.type, "text", each.text))
                        .toList());
    }

    /** The value to bind for this offset. PostgreSQL reads text as its column's type, and SQLite has only text for times. */
    Object value(Vendor vendor, String product) {
        if (Products.bindsTimesAsText(product) && type.compareTo(FieldType.DATE) >= 0) {
            return type == FieldType.DATETIME
                    ? DateTimeFormatter.ISO_LOCAL_DATE_TIME
                            .format(LocalDateTime.ofInstant(Trees.instant(text), ZoneOffset.UTC))
                            .replace('T', ' ')
                    : text;
        }
        boolean isText = vendor == Vendor.POSTGRESQL || vendor == Vendor.SQLITE;
        return switch (type) {
            case BYTE_ARRAY -> Base64.getDecoder().decode(text);
            case INTEGER, LONG, DECIMAL, FLOAT, DOUBLE ->
                vendor == Vendor.POSTGRESQL
                        ? text
                        : text.matches("-?\\d{1,18}")
                                ? (Object) Long.valueOf(text)
                                : vendor == Vendor.SQLITE && text.contains(".")
                                        ? (Object) Double.valueOf(text)
                                        : new BigDecimal(text);
            case DATE -> isText ? text : LocalDate.parse(text);
            case TIME -> vendor == Vendor.OTHER ? LocalTime.parse(text) : text;
            case DATETIME -> isText ? text : LocalDateTime.ofInstant(Trees.instant(text), ZoneOffset.UTC);
            case ZONED_DATETIME ->
                isText
                        ? text
                        : vendor == Vendor.MYSQL
                                ? LocalDateTime.ofInstant(Trees.instant(text), ZoneOffset.UTC)
                                : OffsetDateTime.parse(text);
            default -> text;
        };
    }
}
