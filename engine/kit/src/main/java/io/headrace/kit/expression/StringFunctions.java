package io.headrace.kit.expression;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code str:}, except for the encodings. The functions that routing uses most work on UTF-8 in place. */
final class StringFunctions {
    private StringFunctions() {}

    static void addTo(Library library) {
        library.addInPlace("str:concat(a, b)", call -> {
            call.value(1).writeText(call.value(0).writeText(call.out.beginText()));
            return call.out.endText();
        });
        library.addInPlace("str:toUpper(s)", call -> changeCase(call, true));
        library.addInPlace("str:toLower(s)", call -> changeCase(call, false));
        library.addInPlace(
                "str:isNullOrEmpty(s)",
                call -> call.out.setBoolean(call.value(0).isEmptyText()));
        library.addInPlace(
                "str:startsWith(s, part)", call -> call.out.setBoolean(slack(call) >= 0 && hasPartAt(call, 0)));
        library.addInPlace(
                "str:endsWith(s, part)", call -> call.out.setBoolean(slack(call) >= 0 && hasPartAt(call, slack(call))));
        library.addInPlace("str:contains(s, part)", call -> {
            int at = slack(call);
            while (at >= 0 && !hasPartAt(call, at)) {
                at--;
            }
            return call.out.setBoolean(at >= 0);
        });
        library.add("str:substring(s, from, to)", call -> substring(call.string(0), call.integer(1), call.integer(2)));
        library.add("str:truncate(s, length)", call -> substring(call.string(0), 0, call.integer(1)));
        library.add("str:indexOf(s, part)", call -> call.string(0).indexOf(call.string(1)));
        library.add("str:lastIndexOf(s, part)", call -> call.string(0).lastIndexOf(call.string(1)));
        library.add("str:length(s)", call -> call.string(0).length());
        library.add("str:trim(s)", call -> call.string(0).trim());
        library.add("str:replace(s, old, new)", call -> call.string(0).replace(call.string(1), call.string(2)));
        library.add(
                "str:replaceAll(s, regex, new)",
                call -> call.regex(1).matcher(call.string(0)).replaceAll(call.string(2)));
        library.add(
                "str:matches(s, regex)",
                call -> call.regex(1).matcher(call.string(0)).matches());
        library.add("str:regExCapture(s, regex, group)", call -> {
            Matcher match = call.regex(1).matcher(call.string(0));
            return match.find() ? match.group(call.integer(2)) : null;
        });
        library.add("str:split(s, separator)", call -> split(call.string(0), call.string(1)));
        library.add(
                "str:splitKV(s, pairSeparator, separator)",
                call -> pairs(split(call.string(0), call.string(1)), call.string(2)));
    }

    private static Value changeCase(FunctionCall call, boolean upper) {
        TextBuffer text = call.value(0).writeText(call.out.beginText());
        byte[] bytes = text.array();
        for (int i = 0; i < text.length(); i++) {
            if (bytes[i] < 0) {
                return call.out.set(
                        upper
                                ? call.string(0).toUpperCase(Locale.ROOT)
                                : call.string(0).toLowerCase(Locale.ROOT));
            }
            bytes[i] = (byte) (upper ? Character.toUpperCase(bytes[i]) : Character.toLowerCase(bytes[i]));
        }
        return call.out.endText();
    }

    /** By how many bytes the string is longer than the part. */
    private static int slack(FunctionCall call) {
        return length(call.value(0)) - length(call.value(1));
    }

    private static int length(Value value) {
        value.textBytes();
        return value.textEnd() - value.textStart();
    }

    private static boolean hasPartAt(FunctionCall call, int offset) {
        Value part = call.value(1);
        int start = call.value(0).textStart() + offset;
        return Arrays.equals(
                call.value(0).textBytes(),
                start,
                start + length(part),
                part.textBytes(),
                part.textStart(),
                part.textEnd());
    }

    private static String substring(String text, int from, int to) {
        if (from < 0 || to < 0 || (from > to && from <= text.length())) {
            throw RecordFault.evaluation("Characters " + from + " to " + to + " are no range. Count from 0, upwards.");
        }
        return from > text.length() ? "" : text.substring(from, Math.min(to, text.length()));
    }

    private static List<String> split(String text, String separator) {
        if (separator.isEmpty()) {
            throw RecordFault.evaluation("The separator is empty.");
        }
        return Pattern.compile(separator, Pattern.LITERAL)
                .splitAsStream(text)
                .map(String::strip)
                .filter(piece -> !piece.isEmpty())
                .toList();
    }

    private static Map<String, String> pairs(List<String> pairs, String separator) {
        Map<String, String> map = new LinkedHashMap<>();
        for (String pair : pairs) {
            int cut = pair.indexOf(separator);
            if (cut < 0 || map.put(pair.substring(0, cut), pair.substring(cut + separator.length())) != null) {
                throw RecordFault.evaluation(
                        Names.quote(pair) + (cut < 0 ? " has no " + Names.quote(separator) + "." : " repeats a key."));
            }
        }
        return map;
    }
}
