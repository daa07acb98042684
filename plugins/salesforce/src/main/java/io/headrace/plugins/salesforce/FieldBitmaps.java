package io.headrace.plugins.salesforce;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.kit.json.JsonSpan;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Turns the bitmaps in a change event's header into field names. Bit n of {@code 0x…} is the schema's nth field, and bit n
 * of {@code 3-0x…} is the nth part of its compound field 3. The envelope has no schema, so it cannot name the parts of a
 * compound field that is null.
 */
final class FieldBitmaps {
    private static final Pattern BITMAP = Pattern.compile("(?:(\\d{1,4})-)?0x(\\p{XDigit}{1,4096})");

    private final List<String> fields = new ArrayList<>();
    private final List<List<String>> parts = new ArrayList<>();

    FieldBitmaps(JsonSpan schema) {
        Map<String, List<String>> records = new HashMap<>();
        schema.get("fields").forEachElement(field -> {
            fields.add(field.get("name").text());
            parts.add(partsOf(field.get("type"), records));
        });
    }

    /** Throws a {@link HeadraceException} if a bitmap counts more fields than the schema has. */
    List<String> names(JsonSpan bitmaps) {
        List<String> names = new ArrayList<>();
        bitmaps.forEachElement(entry -> {
            Matcher bitmap = BITMAP.matcher(entry.text());
            if (!bitmap.matches()) {
                names.add(entry.text());
                return;
            }
            int parent = bitmap.group(1) == null ? -1 : Integer.parseInt(bitmap.group(1));
            BigInteger bits = new BigInteger(bitmap.group(2), 16);
            IntStream.range(0, bits.bitLength())
                    .filter(bits::testBit)
                    .forEach(bit -> names.add(
                            parent < 0 ? nth(fields, bit) : nth(fields, parent) + "." + nth(parts.get(parent), bit)));
        });
        return names;
    }

    /** Avro spells a record out where it is first used, and afterwards gives only its name. */
    private static List<String> partsOf(JsonSpan type, Map<String, List<String>> records) {
        List<String> names = new ArrayList<>();
        if (type.isList()) {
            type.forEachElement(branch -> names.addAll(partsOf(branch, records)));
        } else if (type.isMap()) {
            type.get("fields")
                    .forEachElement(field -> names.add(field.get("name").text()));
            records.put(simpleName(type.get("name")), names);
        } else {
            names.addAll(records.getOrDefault(simpleName(type), List.of()));
        }
        return names;
    }

    private static String simpleName(JsonSpan name) {
        return name.text().substring(name.text().lastIndexOf('.') + 1);
    }

    private static String nth(List<String> names, int index) {
        if (index >= names.size()) {
            throw new HeadraceException(
                    ErrorCode.ENVELOPE_INVALID,
                    "A bitmap in its header counts more fields than its schema has. Read the changed rows again with salesforce-query.");
        }
        return names.get(index);
    }
}
