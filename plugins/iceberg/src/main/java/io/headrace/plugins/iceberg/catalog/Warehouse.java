package io.headrace.plugins.iceberg.catalog;

import io.headrace.kit.config.Relative;
import java.nio.file.Path;

/**
 * Where tables are stored: a folder, an {@code s3://} URL, or a name that a REST catalog knows.
 *
 * @param location the text as a location, with a relative folder resolved
 */
public record Warehouse(String text, String location) implements Relative {
    public static Warehouse parse(String text) {
        if (text.isBlank()) {
            throw new IllegalArgumentException("this is empty. Name a folder, or a URL such as s3://bucket/lake.");
        }
        return new Warehouse(text, text.replaceFirst("(?<=.)/+$", ""));
    }

    @Override
    public Warehouse from(Path folder) {
        return isFolder()
                ? new Warehouse(
                        text, folder.resolve(text).toAbsolutePath().normalize().toString())
                : this;
    }

    public boolean isFolder() {
        return !text.contains("://");
    }

    @Override
    public String toString() {
        return location;
    }
}
