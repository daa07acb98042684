package io.headrace.kit.expression;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.value.TextBuffer;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code base64:}, {@code json:}, {@code uuid:}, and the {@code str:} functions for URLs, XML and Java escapes. */
final class EncodingFunctions {
    private static final Map<String, String> ENTITIES =
            Map.of("lt", "<", "gt", ">", "amp", "&", "quot", "\"", "apos", "'");
    private static final Pattern ENTITY =
            Pattern.compile("&(?:(lt|gt|amp|quot|apos)|#(\\d{1,7})|#[xX](\\p{XDigit}{1,6}));");
    private static final Pattern JAVA_ESCAPE =
            Pattern.compile("\\\\(?:u+(\\p{XDigit}{4})|([0-3]?[0-7]{1,2}|[btnfr])|(.?))", Pattern.DOTALL);

    private EncodingFunctions() {}

    static void addTo(Library library) {
        library.add("str:urlEncode(s, charset)", call -> URLEncoder.encode(call.string(0), call.charset(1)));
        library.add("str:urlDecode(s, charset)", call -> URLDecoder.decode(call.string(0), call.charset(1)));
        library.add("str:escapeXML10(s)", call -> escapeXml(call.string(0), false));
        library.add("str:escapeXML11(s)", call -> escapeXml(call.string(0), true));
        library.add("str:unescapeXML(s)", call -> replace(ENTITY, call.string(0), EncodingFunctions::fromEntity));
        library.add("str:unescapeJava(s)", call -> replace(JAVA_ESCAPE, call.string(0), EncodingFunctions::fromEscape));
        library.add(
                "base64:encodeString(s, urlSafe, charset)",
                call -> encode(call.string(0).getBytes(call.charset(2)), call));
        library.add("base64:encodeBytes(bytes, urlSafe)", call -> {
            if (call.value(0).object() instanceof byte[] bytes) {
                return encode(bytes, call);
            }
            throw call.value(0).isNot("a byte array");
        });
        library.add("base64:decodeString(s, charset)", call -> new String(decode(call), call.charset(1)));
        library.add("base64:decodeBytes(s)", EncodingFunctions::decode);
        library.add(
                "json:encode(value)",
                call -> call.value(0).writeJson(new TextBuffer()).toString());
        library.add("uuid:uuid()", call -> call.context().uuid());
        library.add("uuid()", call -> call.context().uuid());
    }

    private static String replace(Pattern form, String text, Function<MatchResult, String> replacement) {
        return form.matcher(text).replaceAll(found -> Matcher.quoteReplacement(replacement.apply(found)));
    }

    private static String fromEntity(MatchResult found) {
        if (found.group(1) != null) {
            return requireNonNull(ENTITIES.get(found.group(1)));
        }
        return Character.toString(
                found.group(2) != null ? Integer.parseInt(found.group(2)) : Integer.parseInt(found.group(3), 16));
    }

    private static String fromEscape(MatchResult found) {
        if (found.group(1) != null) {
            return Character.toString(Integer.parseInt(found.group(1), 16));
        }
        return found.group(2) != null ? found.group().translateEscapes() : found.group(3);
    }

    /** Characters that the version of XML cannot hold are dropped. */
    private static String escapeXml(String text, boolean version11) {
        StringBuilder xml = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            int entity = "<>&\"'".indexOf(c);
            boolean control = c < ' ' && c != '\t' && c != '\n' && c != '\r';
            if (entity >= 0) {
                xml.append(List.of("&lt;", "&gt;", "&amp;", "&quot;", "&apos;").get(entity));
            } else if ((control && version11 && c != 0) || (c >= 0x7F && c <= 0x9F && c != 0x85)) {
                xml.append("&#").append((int) c).append(';');
            } else if (!control && c < 0xFFFE) {
                xml.append(c);
            }
        }
        return xml.toString();
    }

    private static String encode(byte[] bytes, FunctionCall call) {
        return (call.value(1).bool() ? Base64.getUrlEncoder().withoutPadding() : Base64.getEncoder())
                .encodeToString(bytes);
    }

    private static byte[] decode(FunctionCall call) {
        try {
            return Base64.getDecoder()
                    .decode(call.string(0).replace('-', '+').replace('_', '/').replaceAll("\\s", ""));
        } catch (IllegalArgumentException e) {
            throw call.value(0).isNot("Base64");
        }
    }
}
