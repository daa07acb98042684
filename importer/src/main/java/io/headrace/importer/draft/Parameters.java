package io.headrace.importer.draft;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.importer.export.Pipeline;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.expression.Scope;
import io.headrace.kit.expression.Subject;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites one pipeline's expressions, so that its parameters become runtime values or environment variables. */
public final class Parameters {
    private static final String QUOTED = "'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"";

    /** One {@code ${...}}, whose strings may hold braces. */
    public static final Pattern EXPRESSION = Pattern.compile("(?s)\\$\\{(?:" + QUOTED + "|[^}'\"]++)*+}");

    private static final String ARGUMENTS = "\\s*\\((?:" + QUOTED + "|[^()'\"]++)*+\\)";
    private static final Pattern TOKEN = Pattern.compile(
            "(?s)(?<outside>(?:credential:get\\w*|vault:read\\w*|runtime:conf)" + ARGUMENTS + ")|" + QUOTED
                    + "|(?<break>\\s*\\n\\s*)|\\w+:\\w+(?=\\s*\\()|(?<![\\w.])(?<name>[A-Za-z_]\\w*+)(?!\\s*\\()");
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{\\s*(\\w+)\\s*}");
    private static final Pattern RESOURCE = Pattern.compile("runtime:loadResource\\w*" + ARGUMENTS);

    private final Map<String, String> values;
    private final Map<String, String> runtime;
    private final Secrets secrets;
    private final Remarks remarks;
    private final Set<String> secretNames = new HashSet<>();
    private final Map<String, String> replacements = new HashMap<>();

    /** @param runtime the config's runtime section, which the pipelines of one file share */
    public Parameters(Pipeline pipeline, Map<String, String> runtime, Secrets secrets, Remarks remarks) {
        this.values = pipeline.parameters();
        this.runtime = runtime;
        this.secrets = secrets;
        this.remarks = remarks;
        values.keySet().stream().filter(Secrets::isSecretName).forEach(secretNames::add);
        pipeline.stages().forEach(stage -> stage.settings().forEach(this::findCredentials));
        secretNames.forEach(name -> secrets.remember(values.getOrDefault(name, "")));
    }

    public Set<String> names() {
        return values.keySet();
    }

    /** The parameters that no step reads. */
    public List<String> unused() {
        return values.keySet().stream()
                .filter(name -> !replacements.containsKey(name))
                .toList();
    }

    /** The text as the config must write it. {@code owner} names the variable of a credential inside it. */
    String rewrite(String text, String owner) {
        StringBuilder rewritten = new StringBuilder();
        int end = 0;
        for (MatchResult found : EXPRESSION.matcher(text).results().toList()) {
            rewritten.append(secrets.replaceEmbedded(text.substring(end, found.start()), owner));
            rewritten.append(rewriteTokens(found.group()));
            end = found.end();
        }
        return rewritten
                .append(secrets.replaceEmbedded(text.substring(end), owner))
                .toString();
    }

    /** Rewrites a credential. One that only names a secret parameter or a credential store keeps that name. */
    String rewriteSecret(String text, String owner) {
        if (text.matches(
                "(?i)(Bearer |Basic )?\\$\\{\\s*(\\w+|(credential|vault|runtime):\\w+" + ARGUMENTS + ")\\s*}")) {
            return rewrite(text, owner);
        }
        return "${" + secrets.call(owner, text) + "}";
    }

    /** The text with the values of its parameters, for a decision that the importer must take. Never print it. */
    String resolve(String text) {
        return REFERENCE
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(values.getOrDefault(found.group(1), found.group())));
    }

    /** The text with the values of those parameters that are not secret, and whose values are wanted. */
    String fill(String text, Predicate<String> isWanted) {
        return REFERENCE.matcher(text).replaceAll(found -> {
            String value = secretNames.contains(found.group(1)) ? "" : values.getOrDefault(found.group(1), "");
            return Matcher.quoteReplacement(value.isEmpty() || !isWanted.test(value) ? found.group() : value);
        });
    }

    /** Parses rewritten text as the config check will. A resource file need not exist yet. */
    Expression parse(String rewritten, Subject subject) {
        Map<String, String> environment = new HashMap<>();
        secrets.variables().forEach(name -> environment.put(name, "1"));
        Scope scope = new Scope(environment, runtime, Path.of(""));
        return Expression.parse(RESOURCE.matcher(rewritten).replaceAll("''"), scope, subject);
    }

    private String rewriteTokens(String expression) {
        Matcher token = TOKEN.matcher(expression);
        StringBuilder rewritten = new StringBuilder();
        while (token.find()) {
            String outside = token.group("outside");
            String name = token.group("name");
            String replacement = outside != null
                    ? secrets.call(outside.replaceFirst("(?s)^[^(]*\\((.*?,.*?,(?=\\s*['\"\\w]))?", ""), outside)
                    : name != null && values.containsKey(name)
                            ? replacementOf(name)
                            : token.group("break") != null ? " " : token.group();
            token.appendReplacement(rewritten, Matcher.quoteReplacement(replacement));
        }
        if (RESOURCE.matcher(expression).find()) {
            remarks.note("runtime:loadResource reads from the config's folder. Copy the resource files there.");
        }
        return token.appendTail(rewritten).toString();
    }

    private String replacementOf(String name) {
        if (replacements.containsKey(name)) {
            return replacements.get(name);
        }
        String value = values.getOrDefault(name, "");
        String replacement = name;
        if (secretNames.contains(name)) {
            replacement = secrets.call(name, value);
        } else {
            replacements.put(name, name); // A value that names its own parameter must not be followed for ever.
            // An empty parameter is one that StreamSets asks for when the pipeline starts.
            String written =
                    value.isEmpty() ? "${" + secrets.call(name, value) + "}" : rewrite(value, name + "_SECRET");
            for (int n = 2;
                    !runtime.computeIfAbsent(replacement, unused -> written).equals(written);
                    n++) {
                replacement = name + "_" + n;
            }
        }
        replacements.put(name, replacement);
        return replacement;
    }

    private void findCredentials(String name, JsonNode value) {
        if (value.isArray()) {
            value.forEach(element -> findCredentials(name, element));
        } else if (value.has("key")) {
            findCredentials(value.path("key").asText(), value.path("value"));
        } else if (value.isObject()) {
            value.properties().forEach(member -> findCredentials(member.getKey(), member.getValue()));
        } else if (value.isTextual()
                && Secrets.isSecretName(name.replaceFirst("^\\w+\\.(\\w+\\.)*(?=\\w*[A-Z])", ""))) {
            secrets.remember(value.asText());
            EXPRESSION
                    .matcher(value.asText())
                    .results()
                    .forEach(expression -> values.keySet().stream()
                            .filter(each -> expression.group().matches("(?s).*\\b" + Pattern.quote(each) + "\\b.*"))
                            .forEach(secretNames::add));
        }
    }
}
