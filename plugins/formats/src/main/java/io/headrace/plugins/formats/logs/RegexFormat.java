package io.headrace.plugins.formats.logs;

/** {@code format: regex}. A regular expression with named groups is a grok pattern that refers to no other. */
public final class RegexFormat extends GrokFormat {
    public RegexFormat() {
        super("regex");
    }
}
