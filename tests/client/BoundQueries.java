import java.sql.*;
import java.util.*;

/** Reads lines of a query and its parameters, separated by tabs, and prints the first column of each result. */
class BoundQueries {
  public static void main(String[] arguments) throws SQLException {
    try (Connection connection = DriverManager.getConnection(arguments[0])) {
      connection.setAutoCommit(false);
      connection.setReadOnly(true);
      for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); connection.commit()) {
        String[] fields = lines.nextLine().split("\t");
        try (PreparedStatement statement = connection.prepareStatement(fields[0])) {
          for (int i = 1; i < fields.length; i += 2) {
            statement.setObject(i / 2 + 1, convert(connection, fields[i], fields[i + 1], arguments[1].equals("arrays")));
          }
          for (ResultSet rows = statement.executeQuery(); rows.next(); System.out.println(rows.getString(1))) {
            for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) rows.getObject(column);
          }
        }
      }
    }
  }

  static Object convert(Connection connection, String type, String value, boolean arrays) throws SQLException {
    return switch (type) {
      case "bigint" -> Integer.valueOf(value);
      case "double precision" -> Double.valueOf(value);
      case "boolean" -> Boolean.valueOf(value);
      case "id_set" -> arrays ? connection.createArrayOf("varchar", value.replaceAll("[{}]", "").split(",")) : value;
      default -> value;
    };
  }
}
