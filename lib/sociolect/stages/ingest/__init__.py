"""From dumps and exports to the `comments` table, with every line accounted for."""
