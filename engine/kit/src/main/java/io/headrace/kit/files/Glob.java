package io.headrace.kit.files;

import io.headrace.engine.Names;
import io.headrace.engine.config.Written;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.regex.PatternSyntaxException;

/** A pattern of file names, such as {@code *.csv} or {@code orders-*.{csv,tsv}}. */
public final class Glob implements Written {
    private final String text;
    private final PathMatcher matcher;

    private Glob(String text) {
        this.text = text;
        this.matcher = FileSystems.getDefault().getPathMatcher("glob:" + text);
    }

    public static Glob parse(String text) {
        if (text.contains("/")) {
            throw new IllegalArgumentException(
                    Names.quote(text) + " has a /, and a pattern is of names alone. Put the folder in path.");
        }
        try {
            return new Glob(text);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(
                    Names.quote(text) + " is not a pattern: " + e.getDescription() + ". Write it like *.csv.", e);
        }
    }

    public boolean matches(String name) {
        return matcher.matches(Path.of(name.replace('\0', '?')));
    }

    @Override
    public String toString() {
        return text;
    }
}
