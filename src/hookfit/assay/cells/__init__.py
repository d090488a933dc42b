"""From bytes to cells: text files, workbooks and Prism projects."""
