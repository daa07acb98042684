package io.headrace.plugins.jdbc;

import io.headrace.kit.config.Relative;
import io.headrace.kit.config.StandIn;
import io.headrace.kit.table.Vendor;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;

/** A JDBC URL. It may hold a password, so only {@link #reveal} gives all of it. */
@StandIn(before = "jdbc:postgresql://")
public final class Url implements Relative {
    private static final String SQLITE = "jdbc:sqlite:";

    private final String text;

    private Url(String text) {
        this.text = text;
    }

    public static Url parse(String text) {
        if (!text.matches("(?s)jdbc:[\\w-]+:.*")) {
            throw new IllegalArgumentException(
                    "this is not a JDBC URL. Write it like jdbc:postgresql://host/database, jdbc:mariadb://host/database or jdbc:sqlite:file.db.");
        }
        return new Url(text);
    }

    @Override
    public Url from(Path folder) {
        boolean isPath =
                vendor() == Vendor.SQLITE && !text.substring(SQLITE.length()).matches("(?s)(:|file:).*|");
        return isPath
                ? new Url(
                        SQLITE + folder.resolve(text.substring(SQLITE.length())).normalize())
                : this;
    }

    public Vendor vendor() {
        return switch (text.split(":", -1)[1]) {
            case "postgresql" -> Vendor.POSTGRESQL;
            case "mysql", "mariadb" -> Vendor.MYSQL;
            case "sqlite" -> Vendor.SQLITE;
            default -> Vendor.OTHER;
        };
    }

    public String reveal() {
        return text;
    }

    /** The value of a parameter after the question mark. */
    public Optional<String> parameter(String name) {
        return Pattern.compile("[?&]" + name + "=([^&]*)", Pattern.CASE_INSENSITIVE)
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .findFirst();
    }

    /** The URL without its parameters and credentials. */
    @Override
    public String toString() {
        return vendor() == Vendor.OTHER
                ? "jdbc:" + text.split(":", -1)[1]
                : text.replaceFirst("(?s)//[^/?]*@", "//").replaceFirst("(?s)[?;&].*", "");
    }

    @Override
    public String identity() {
        return text;
    }
}
