package io.headrace.importer.draft;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps a file's credentials out of the config, and names the environment variables that stand for them. */
public final class Secrets {
    private static final Pattern SECRET_NAME = Pattern.compile(
            "(?i)passw|pwd|(\\b|_)pw$|pass$|passphrase|secret|token(?!\\w*(url|type|endpoint))|credential(s(file\\w*)?)?$|authorization|cookie|jaas"
                    + "|keytab$|(access|api|private|account|customer|aws|auth|shared)[-_.]?key|app(lication)?ids?$"
                    + "|basicauth(userinfo\\w*)?$|user\\.info|securityuser|^sig$|signature");

    /** Group 1 leads up to a credential inside a URL or a connection string, and group 2 is the credential. */
    private static final Pattern EMBEDDED = Pattern.compile("(?i)(://[^/:@\\s]*:(?=[^/\\s]+@)|:thin:\\w+/"
            + "|[?&;](?:[\\w.-]*(?:passw|pwd|secret|token|signature)\\w*|[\\w.-]*key|sig|appid)=)"
            + "((?<!=)[^/\\s]+(?=@)|(?<==)(?:\\{[^}]*}|[^&;\\s'\"]+))");

    /** Group 1 leads up to a quoted credential in a script or in SQL, and group 2 is the credential. */
    private static final Pattern ASSIGNED = Pattern.compile(
            "(?i)((?:(?:passw\\w*|pwd|secret\\w*|api_?key)['\"]?\\s*[:=]\\s*|(?:password|identified by)\\s+)['\"])([^'\"\\s+]+)(?=['\"])");

    /** A shorter credential is too likely to be an ordinary word in a script or a description. */
    private static final int MIN_SOUGHT_LENGTH = 6;

    private static final String REMOVED = "<removed>";

    private final Set<String> known = new HashSet<>();
    private final Map<String, String> valuesByVariable = new LinkedHashMap<>();

    /** Whether a setting, parameter, header or property of this name holds a credential. */
    public static boolean isSecretName(String name) {
        return SECRET_NAME.matcher(name).find();
    }

    /** The environment variables that the config reads. */
    public Set<String> variables() {
        return valuesByVariable.keySet();
    }

    /** Remembers a credential, so that {@link #conceal} finds it in other text. */
    void remember(String credential) {
        if (credential.length() >= MIN_SOUGHT_LENGTH && !credential.matches("(?i)password|secret|.*\\$\\{.*")) {
            known.add(credential);
        }
    }

    /** The call that reads a value from the environment. Two different values never share a variable. */
    String call(String name, String value) {
        String base = name.toUpperCase(Locale.ROOT)
                .replaceAll("[^A-Z0-9]+", "_")
                .replaceAll("^_|_$", "")
                .replaceFirst("^(?=\\d|$)", "SECRET_");
        String variable = base;
        for (int n = 2;
                !valuesByVariable.computeIfAbsent(variable, unused -> value).equals(value);
                n++) {
            variable = base + "_" + n;
        }
        return "env:get('" + variable + "')";
    }

    /** Replaces the credentials inside a URL with environment variables. */
    String replaceEmbedded(String text, String name) {
        return EMBEDDED.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(2).startsWith("${")
                                ? found.group()
                                : found.group(1) + "${" + call(name, found.group(2)) + "}"));
    }

    /** Removes credentials from a description, where one may also follow its name without quotes. */
    public String concealInProse(String text) {
        return conceal(text).replaceAll("(?i)((?:passw\\w*|pwd|secret|token)\\s*[:=]\\s*)\\S+", "$1" + REMOVED);
    }

    /** Removes credentials from text in which no expression can stand for them, such as a script. */
    public String conceal(String text) {
        String concealed = text;
        for (Pattern pattern : List.of(EMBEDDED, ASSIGNED)) {
            concealed = pattern.matcher(concealed)
                    .replaceAll(found -> Matcher.quoteReplacement(
                            found.group(2).matches("[$%{].*") ? found.group() : found.group(1) + REMOVED));
        }
        for (String credential : known) {
            concealed = concealed.replace(credential, REMOVED);
        }
        return concealed;
    }
}
