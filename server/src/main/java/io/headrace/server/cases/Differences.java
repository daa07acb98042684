package io.headrace.server.cases;

import io.headrace.engine.Names;
import io.headrace.engine.value.FieldPath;
import io.headrace.kit.json.JsonSpan;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the records, errors or events that a case expects with those that came, and says in words how they differ. */
final class Differences {
    /** The parts of a record of which only the names that a case gives are compared. */
    static final List<String> BY_NAME = List.of("attributes", "fieldTypes", "fieldAttributes");

    /** A difference, at the index of the expectation that it concerns, or at -1 for something that was not expected. */
    record Difference(int index, String text) {}

    private Differences() {}

    /** The ends that agree are set aside first, so that one missing record does not make all later ones differ. */
    static List<Difference> between(List<JsonSpan> expected, List<JsonSpan> actual, String noun) {
        int head = 0;
        int tail = 0;
        int shorter = Math.min(expected.size(), actual.size());
        while (head < shorter && of(expected.get(head), actual.get(head)).isEmpty()) {
            head++;
        }
        while (head + tail < shorter
                && of(expected.get(expected.size() - 1 - tail), actual.get(actual.size() - 1 - tail))
                        .isEmpty()) {
            tail++;
        }
        List<Difference> found = new ArrayList<>();
        int next = head;
        for (int i = head; i < expected.size() - tail; i++) {
            JsonSpan wanted = expected.get(i);
            int index = i;
            if (expected.size() == actual.size()) {
                of(wanted, actual.get(next++))
                        .forEach(text -> found.add(new Difference(index, noun + " " + (index + 1) + ": " + text)));
                continue;
            }
            int match = IntStream.range(next, actual.size() - tail)
                    .filter(at -> of(wanted, actual.get(at)).isEmpty())
                    .findFirst()
                    .orElse(-1);
            if (match < 0) {
                found.add(new Difference(i, noun + " " + (i + 1) + " did not come: " + wanted.source()));
            } else {
                unexpected(actual, next, match, noun, found);
                next = match + 1;
            }
        }
        unexpected(actual, next, actual.size() - tail, noun, found);
        return found;
    }

    /** A record, error or event without the parts that a case seldom names. */
    static JsonSpan brief(JsonSpan actual) {
        return JsonObject.keeping(actual, name -> !BY_NAME.contains(name));
    }

    private static void unexpected(List<JsonSpan> actual, int from, int to, String noun, List<Difference> found) {
        actual.subList(from, to)
                .forEach(each -> found.add(new Difference(
                        -1, "an unexpected " + noun + " came: " + brief(each).source())));
    }

    private static List<String> of(JsonSpan expected, JsonSpan actual) {
        Map<String, JsonSpan> has = JsonObject.members(actual);
        List<String> found = new ArrayList<>();
        if (!expected.isMap()) {
            found.add("expected a section here, with some of " + String.join(", ", has.keySet()));
        }
        expected.forEachMember((part, wanted) -> {
            JsonSpan got = has.get(part);
            if (got == null) {
                found.add("it has no " + Names.quote(part) + ". It has " + String.join(", ", has.keySet()));
            } else if (part.equals("value")) {
                compare("", wanted, got, found);
            } else if (BY_NAME.contains(part) && wanted.isMap()) {
                Map<String, JsonSpan> named = JsonObject.members(got);
                wanted.forEachMember((name, value) -> compareText(part + " " + name, value, named.get(name), found));
            } else if (!part.equals("message")) {
                compareText(part, wanted, got, found);
            } else if (!got.text().contains(wanted.text())) {
                found.add("message: expected it to contain " + wanted.source() + ", got " + got.source());
            }
        });
        return found;
    }

    /** An attribute is text, however YAML reads it. Null stands for one that is not set. */
    private static void compareText(String place, JsonSpan wanted, @Nullable JsonSpan got, List<String> found) {
        if (got == null
                ? !wanted.isNull()
                : wanted.isNull() || !wanted.compactText().equals(got.compactText())) {
            compare(place, wanted, got, found);
        }
    }

    private static void compare(String path, @Nullable JsonSpan wanted, @Nullable JsonSpan got, List<String> found) {
        if (wanted != null && got != null && ((wanted.isMap() && got.isMap()) || (wanted.isList() && got.isList()))) {
            Map<String, JsonSpan> left = children(wanted);
            Map<String, JsonSpan> right = children(got);
            Stream.concat(left.keySet().stream(), right.keySet().stream())
                    .distinct()
                    .forEach(step -> compare(path + step, left.get(step), right.get(step), found));
        } else if (wanted == null || got == null || !isSame(wanted, got)) {
            found.add((path.isEmpty() ? "value" : path) + ": expected " + shown(wanted) + ", got " + shown(got));
        }
    }

    private static Map<String, JsonSpan> children(JsonSpan container) {
        Map<String, JsonSpan> children = new LinkedHashMap<>();
        container.forEachMember(
                (name, value) -> children.put(FieldPath.ROOT.child(name).toString(), value));
        container.forEachElement(value -> children.put("[" + children.size() + "]", value));
        return children;
    }

    private static boolean isSame(JsonSpan wanted, JsonSpan got) {
        if (wanted.source().equals(got.source())) {
            return true;
        }
        if (wanted.isNumber() && got.isNumber()) {
            return new BigDecimal(wanted.source()).compareTo(new BigDecimal(got.source())) == 0;
        }
        return wanted.isText() && got.isText() && wanted.text().equals(got.text());
    }

    private static String shown(@Nullable JsonSpan json) {
        return json == null ? "nothing" : json.source();
    }
}
