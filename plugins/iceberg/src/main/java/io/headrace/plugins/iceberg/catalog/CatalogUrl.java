package io.headrace.plugins.iceberg.catalog;

import io.headrace.kit.config.Relative;
import java.nio.file.Path;

/** The URL of a REST or JDBC catalog. It may hold a password, so only {@link #identity} gives all of it. */
public record CatalogUrl(String identity) implements Relative {
    static final String SQLITE = "jdbc:sqlite:";

    public static CatalogUrl parse(String text) {
        if (!text.matches("(?s)(https?://|jdbc:postgresql:|jdbc:sqlite:).+")) {
            throw new IllegalArgumentException(
                    "this is not a catalog's URL. Write it like https://host/api for REST, jdbc:postgresql://host/database or jdbc:sqlite:file.db.");
        }
        return new CatalogUrl(text);
    }

    @Override
    public CatalogUrl from(Path folder) {
        return identity.startsWith(SQLITE)
                ? new CatalogUrl(SQLITE
                        + folder.resolve(identity.substring(SQLITE.length())).normalize())
                : this;
    }

    boolean isRest() {
        return identity.startsWith("http");
    }

    @Override
    public String toString() {
        return identity.replaceFirst("(?s)//[^/?]*@", "//").replaceFirst("(?s)\\?.*", "");
    }
}
