package io.headrace.plugins.formats.logs;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.Names;
import io.headrace.engine.config.Written;
import io.headrace.kit.Suggestions;
import io.headrace.kit.format.MeteredText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** A regular expression with named groups, in which {@code %{NAME:field:type}} stands for a grok pattern. Safe for any thread. */
public final class LinePattern implements Written {
    /** An escape, a quoted stretch, a grok reference, the start of a named group, or a bracket of any kind. */
    private static final Pattern TOKEN = Pattern.compile(
            "\\\\Q.*?(?:\\\\E|$)|\\\\k<(?<same>[^>]+)>|\\\\.|%\\{(?<grok>\\w+)(?::(?<field>[^:};]+))?(?:[:;](?<type>[^}]*))?}|\\(\\?P?<(?<named>[^>=!][^>]*)>|\\[\\^?]?|[]()]",
            Pattern.DOTALL);

    private static final Map<String, Function<String, Object>> TYPES = Map.of(
            "int",
            Long::valueOf,
            "long",
            Long::valueOf,
            "float",
            BigDecimal::new,
            "double",
            BigDecimal::new,
            "string",
            text -> text);

    /** As in Logstash, a word may have any letters. */
    private static final int FLAGS = Pattern.DOTALL | Pattern.UNICODE_CHARACTER_CLASS;

    private static final Pattern POSIX_CLASS =
            Pattern.compile("\\[:(alpha|alnum|digit|space|upper|lower|punct|xdigit|blank|print|graph|word):]");

    /** Reading a longer number would take time out of all proportion. */
    private static final int MOST_DIGITS = 1000;

    /** The library's own patterns give this name to the groups that are no fields. */
    private static final String UNNAMED = "UNWANTED";

    /** A field's group, which is named after its place in the list. It starts at {@code start}, inside {@code depth} other groups. */
    private record FieldGroup(String field, String group, String type, int start, int depth) {}

    private final String text;
    private final StringBuilder regex = new StringBuilder();
    private final List<FieldGroup> groups = new ArrayList<>();
    private final Pattern compiled;
    private int depth;
    private int classDepth;

    /** For each group, the pattern up to its start. They are compiled when a line first fails. */
    private volatile @Nullable List<Pattern> prefixes;

    private LinePattern(String text) {
        this.text = text;
        if (POSIX_CLASS.matcher(text).find()) {
            throw new IllegalArgumentException(Names.quote(text)
                    + " has a class like [:alpha:], which Java does not know. Write it like \\p{Alpha}.");
        }
        expand(text, null);
        try {
            compiled = Pattern.compile(regex.toString(), FLAGS);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(
                    Names.quote(text) + " is not a regular expression: " + e.getDescription()
                            + ". To match one of ()[]{} itself, put a backslash before it.",
                    e);
        }
        if (groups.isEmpty()) {
            throw new IllegalArgumentException(
                    Names.quote(text) + " names no field. Name one as in %{IP:client} or (?<client>\\S+).");
        }
    }

    public static LinePattern parse(String text) {
        return new LinePattern(text);
    }

    /** The fields of the first match in a line. A group that took no part gives no field. */
    Map<String, @Nullable Object> match(String line) {
        MeteredText metered = new MeteredText(line);
        try {
            Matcher matcher = compiled.matcher(metered);
            if (!matcher.find()) {
                throw explain(line);
            }
            PairedFields fields = new PairedFields();
            for (FieldGroup each : groups) {
                String found = matcher.group(each.group());
                if (found != null) {
                    fields.add(each.field(), convert(found, each));
                }
            }
            return fields.byName;
        } catch (MeteredText.ReadsExhausted e) {
            throw new LineMismatch(
                    "makes the pattern backtrack too much. Anchor the pattern with ^, and replace .* or DATA by something narrower.");
        } catch (StackOverflowError e) {
            throw new LineMismatch(
                    "is too long for a repeated group of the pattern. Repeat a character class instead, as in [^\"]*.");
        }
    }

    @Override
    public String toString() {
        return text;
    }

    /** {@code library} is the one that the part comes from, or null for the user's own text. */
    private void expand(String part, @Nullable GrokPatterns library) {
        Matcher token = TOKEN.matcher(part);
        int copied = 0;
        for (; token.find(); copied = token.end()) {
            regex.append(part, copied, token.start());
            char first = part.charAt(token.start());
            if (classDepth > 0 || first == '[') {
                classDepth += first == '[' ? 1 : first == ']' ? -1 : 0;
                regex.append(token.group());
            } else if (token.group("grok") != null) {
                insert(token.group("grok"), token.group("field"), token.group("type"), library);
            } else if (token.group("named") != null) {
                open(token.group("named"), null);
            } else if (token.group("same") != null) {
                regex.append("\\k<").append(groupOf(token.group("same"))).append('>');
            } else {
                depth += first == '(' ? 1 : first == ')' ? -1 : 0;
                regex.append(token.group());
            }
        }
        regex.append(part, copied, part.length());
    }

    private void insert(String name, @Nullable String field, @Nullable String type, @Nullable GrokPatterns within) {
        GrokPatterns.Definition definition = GrokPatterns.find(name, within);
        if (definition == null) {
            throw new IllegalArgumentException(Names.quote(name) + " is not a grok pattern. " + "The nearest name is "
                    + Suggestions.nearest(name, GrokPatterns.names())
                    + ". You can also write the regular expression in its place.");
        }
        open(field, type);
        expand(definition.regex(), definition.library());
        regex.append(')');
        depth--;
    }

    private void open(@Nullable String field, @Nullable String type) {
        if (type != null && !TYPES.containsKey(type)) {
            throw new IllegalArgumentException(
                    Names.quote(type) + " is not a type of a grok field. Use int or float, or add a convert stage.");
        }
        if (field != null && field.startsWith("[")) {
            throw new IllegalArgumentException(
                    Names.quote(field)
                            + " is a nested field, which a pattern cannot make. Use a plain name, and move the field with a rename stage.");
        }
        if (field == null || field.equals(UNNAMED)) {
            regex.append("(?:");
        } else {
            String group = "g" + groups.size();
            groups.add(new FieldGroup(field, group, type == null ? "string" : type, regex.length(), depth));
            regex.append("(?<").append(group).append('>');
        }
        depth++;
    }

    private String groupOf(String field) {
        return groups.stream()
                .filter(each -> each.field().equals(field))
                .map(FieldGroup::group)
                .findFirst()
                .orElse(field);
    }

    private static Object convert(String found, FieldGroup group) {
        try {
            return requireNonNull(TYPES.get(group.type()))
                    .apply(found.length() > MOST_DIGITS && !group.type().equals("string") ? "" : found);
        } catch (NumberFormatException e) {
            throw new LineMismatch("has %s as its %s, which is no %s. Narrow the pattern, or leave the type out."
                    .formatted(Names.quote(found), group.field(), group.type()));
        }
    }

    /** Finds the last field that the pattern reaches from the line's start. */
    private LineMismatch explain(String line) {
        List<Pattern> before = prefixes;
        if (before == null) {
            before = groups.stream().map(this::prefixOf).toList();
            prefixes = before;
        }
        MeteredText metered = new MeteredText(line);
        int reached = 0;
        int furthest = 0;
        for (int i = 0; i < groups.size(); i++) {
            Matcher matcher = before.get(i).matcher(metered);
            if (matcher.lookingAt() && matcher.end() > furthest) {
                furthest = matcher.end();
                reached = i;
            }
        }
        return LineMismatch.at(
                line, furthest, "the field " + groups.get(reached).field() + " and what follows it in linePattern");
    }

    private Pattern prefixOf(FieldGroup group) {
        try {
            return Pattern.compile(regex.substring(0, group.start()) + ")".repeat(group.depth()), FLAGS);
        } catch (PatternSyntaxException cutInComment) {
            return Pattern.compile("");
        }
    }
}
