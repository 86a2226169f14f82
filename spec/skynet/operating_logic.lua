return require("operating_page").logic
