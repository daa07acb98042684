package io.headrace.app.oracle;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The stages of a flow, and what they should do to a row. */
enum Stages {
    NONE(""),
    FILTER("{type: filter, keep: \"${record:value('/region') == 'eu'}\"}"),
    SHIFT_ID("{type: expression, fields: {/id: \"${record:value('/id') + 1000}\"}}"),
    PREFIX_CODE("{type: expression, fields: {/code: \"x:${record:value('/code')}\"}}");

    final String yaml;

    Stages(String yaml) {
        this.yaml = yaml;
    }

    /** A third of the seeds have a flow with stages. */
    static Stages draw(int seed, Set<Kind> kinds) {
        Dice dice = new Dice(seed, "stages");
        Stages stages = dice.oneIn(3) ? dice.pick(List.of(FILTER, FILTER, SHIFT_ID, PREFIX_CODE)) : NONE;
        return kinds.contains(stages.mapsKey() ? Kind.MAPPED_KEY : Kind.FILTER) ? stages : NONE;
    }

    boolean mapsKey() {
        return this == SHIFT_ID || this == PREFIX_CODE;
    }

    /** The rows that the copy should have. Values are in the form that {@link Cells} gives them. */
    List<Map<String, String>> apply(List<Map<String, String>> rows) {
        return switch (this) {
            case NONE -> rows;
            case FILTER ->
                rows.stream().filter(row -> "'eu'".equals(row.get("region"))).toList();
            case SHIFT_ID -> map(rows, "id", id -> String.valueOf(Long.parseLong(id) + 1000));
            case PREFIX_CODE -> map(rows, "code", code -> "'x:" + code.substring(1));
        };
    }

    private static List<Map<String, String>> map(
            List<Map<String, String>> rows, String column, UnaryOperator<String> mapping) {
        List<Map<String, String>> mapped = new ArrayList<>();
        for (Map<String, String> row : rows) {
            Map<String, String> copy = new LinkedHashMap<>(row);
            copy.put(column, mapping.apply(row.get(column)));
            mapped.add(copy);
        }
        return mapped;
    }
}
